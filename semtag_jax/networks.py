"""Builds the Flax modules that a config describes, and tags with them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import numpy as np
from etils import epath
from jaxtyping import PyTree
from ml_collections import ConfigDict

from data_pipeline.batches.encoding import Instance, Tags, Vocabularies
from data_pipeline.batches.tables.vocabularies import TableVocabularies
from semtag_jax.decoding import inference
from semtag_jax.families.pretrained import Frozen, Pretrained
from semtag_jax.models.coarse2fine import Coarse2Fine
from semtag_jax.models.lstm import LSTMDecoder, LSTMEncoder
from semtag_jax.models.pretrained import WordVectors
from semtag_jax.models.seq2seq import Seq2Seq
from semtag_jax.models.table_encoder import TableTagger
from semtag_jax.models.tagger import Tagger
from semtag_jax.models.transformer import TransformerDecoder, TransformerEncoder


class Trained(NamedTuple):
    """A module and its parameters."""

    model: Any
    params: PyTree

    @classmethod
    def on_device(cls, model: nn.Module, params: PyTree) -> "Trained":
        return cls(model, jax.device_put(params))


def has_tagger(config: ConfigDict) -> bool:
    parser = config.parser
    return bool(
        parser.use_tags or parser.attention_supervision or config.augment.substitution_pairs
    )


def trained_models(config: ConfigDict) -> list[str]:
    """Returns the sections of the config that are trained, in order."""
    return ["tagger"] * has_tagger(config) + ["parser"] + ["finetune"] * bool(config.finetune.steps)


def tagger(settings: ConfigDict, vocabularies: Vocabularies) -> nn.Module:
    if isinstance(vocabularies, TableVocabularies):
        return TableTagger(settings.size, settings.dropout)
    return Tagger(
        num_words=len(vocabularies.words),
        num_tags=len(vocabularies.symbols),
        size=settings.size,
        layers=settings.layers,
        dropout=settings.dropout,
    )


def frozen(config: ConfigDict, folder: epath.Path, vocabularies: Vocabularies) -> Frozen | None:
    """Loads the pretrained encoder, if there is one, and returns the part that is never tuned."""
    if not config.parser.pretrained:
        return None
    encoder = Pretrained.load(folder)
    tuned = config.finetune.pretrained_layers if config.finetune.steps else 0
    depth = 0 if tuned < 0 else max(len(encoder.layers) - tuned, 0)
    return Frozen(encoder, depth, frozenset(vocabularies.markers.values()))


def parser(
    settings: ConfigDict, vocabularies: Vocabularies, below: Frozen | None = None
) -> nn.Module:
    """Returns the parser, which holds the pretrained layers above `below`."""
    if isinstance(vocabularies, TableVocabularies):
        return Coarse2Fine(
            vocabularies.sketches, settings.size, settings.use_tags, settings.dropout
        )
    size, dropout = settings.size, (settings.dropout, settings.dropout_masks == "position")
    transformer = settings.heads, settings.feedforward_size, *dropout
    encoders: dict[str, nn.Module] = {
        "lstm": LSTMEncoder(size, settings.encoder_layers, *dropout),
        "transformer": TransformerEncoder(size, settings.encoder_layers, *transformer),
    }
    decoders: dict[str, nn.Module] = {
        "lstm": LSTMDecoder(size, settings.input_feeding, *dropout),
        "transformer": TransformerDecoder(size, settings.decoder_layers, *transformer),
    }
    tuned = tuple(below.encoder.layer.clone() for _ in below.layers_above) if below else ()
    return Seq2Seq(
        encoder=encoders[settings.encoder],
        decoder=decoders[settings.decoder],
        num_words=len(vocabularies.words),
        num_tokens=len(vocabularies.tokens),
        size=size,
        use_tags=settings.use_tags,
        embedding_dropout=settings.embedding_dropout,
        pretrained=WordVectors(tuned, settings.embedding_dropout) if below else None,
        copying=settings.copying,
    )


def tag_log_probs(
    tagger: Trained,
    vocabularies: Vocabularies,
    instances: Sequence[Instance],
    batch_size: int = inference.BATCH_SIZE,
) -> list[np.ndarray]:
    """Returns log p(z_i | x), [n, tags], for each instance."""
    rows = list(map(vocabularies.tagger_input, instances))
    return inference.tag(*tagger, rows, batch_size=batch_size)


def tag(
    tagger: Trained | None, vocabularies: Vocabularies, instances: Sequence[Instance]
) -> list[Tags]:
    """Returns the most probable tag of each word (Eq. 18), or nulls if there is no tagger."""
    if tagger is None:
        return [(None,) * len(instance.words) for instance in instances]
    log_probs = tag_log_probs(tagger, vocabularies, instances)
    return list(map(vocabularies.best_tags, log_probs, instances))
