"""Builds the Flax modules that a config describes, and tags with them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import flax.linen as nn
import jax
from jaxtyping import PyTree
from ml_collections import ConfigDict

from data_pipeline.encoding import Tags, Vocabularies
from semtag_jax.decoding import inference
from semtag_jax.models.lstm import LSTMDecoder, LSTMEncoder
from semtag_jax.models.seq2seq import Seq2Seq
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
    return config.parser.use_tags or config.parser.attention_supervision > 0


def tagger(settings: ConfigDict, vocabularies: Vocabularies) -> Tagger:
    return Tagger(
        num_words=len(vocabularies.words),
        num_tags=len(vocabularies.symbols),
        size=settings.size,
        layers=settings.layers,
        dropout=settings.dropout,
    )


def parser(settings: ConfigDict, vocabularies: Vocabularies) -> Seq2Seq:
    size, dropout = settings.size, settings.dropout
    transformer = settings.heads, settings.feedforward_size, dropout
    encoders: dict[str, nn.Module] = {
        "lstm": LSTMEncoder(size, settings.encoder_layers, dropout),
        "transformer": TransformerEncoder(size, settings.encoder_layers, *transformer),
    }
    decoders: dict[str, nn.Module] = {
        "lstm": LSTMDecoder(size, settings.input_feeding, dropout),
        "transformer": TransformerDecoder(size, settings.decoder_layers, *transformer),
    }
    return Seq2Seq(
        encoder=encoders[settings.encoder],
        decoder=decoders[settings.decoder],
        num_words=len(vocabularies.words),
        num_tokens=len(vocabularies.tokens),
        size=size,
        use_tags=settings.use_tags,
        embedding_dropout=settings.embedding_dropout,
    )


def tag(
    tagger: Trained | None,
    vocabularies: Vocabularies,
    sentences: Sequence[Sequence[str]],
    batch_size: int = inference.BATCH_SIZE,
) -> list[Tags]:
    """Returns the most probable tag of each word (Eq. 18), or nulls if there is no tagger."""
    if tagger is None:
        return [(None,) * len(words) for words in sentences]
    rows = [{"words": vocabularies.words.encode(words)} for words in sentences]
    return [
        tuple(vocabularies.symbols.decode(log_probs.argmax(axis=-1)))
        for log_probs in inference.tag(*tagger, rows, batch_size=batch_size)
    ]
