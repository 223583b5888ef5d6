"""The parser of the paper and of the poster: any encoder and decoder, perhaps over BERT."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import ClassVar

import flax.linen as nn
import jax
from jaxtyping import PyTree

from data_pipeline.batches import Arrays, Instance, Preprocessor
from data_pipeline.formalisms import tree
from semtag_jax.config import Settings
from semtag_jax.families.family import TRANSFORMER_KEYS, Lessons
from semtag_jax.families.pretrained_family import OverPretrained
from semtag_jax.families.seq2seq.grammar import Grammar
from semtag_jax.families.seq2seq.lstm import PROJECTED, LSTMDecoder, LSTMEncoder
from semtag_jax.families.seq2seq.model import Seq2Seq
from semtag_jax.families.seq2seq.transformer import TransformerDecoder, TransformerEncoder
from semtag_jax.families.sequential import Sequential
from semtag_jax.training import Task


@dataclasses.dataclass(frozen=True, eq=False)
class Seq2SeqFamily(OverPretrained, Sequential):
    name: ClassVar[str] = "seq2seq"

    @classmethod
    def unread(cls, settings: Settings) -> Sequence[str]:
        parser = settings.parser
        has_transformer = "transformer" in (parser.encoder, parser.decoder)
        return [
            *cls.unused_keys,
            *(() if has_transformer else TRANSFORMER_KEYS),
            *(() if parser.decoder == "lstm" else ("parser.input_feeding",)),
        ]

    @functools.cached_property
    def model(self) -> nn.Module:
        return self._model(self.settings.stages[-1])

    def inputs(self, instances: Sequence[Instance]) -> list[Arrays]:
        return list(map(dict.__or__, super().inputs(instances), self._states(instances)))

    def parsing(self, lessons: Lessons, stage: str = "parser") -> Task:
        states = self._training_states((i.words for part in lessons[:3] for i in part), stage)
        return self._parsing(lessons, stage, self._model(stage), lambda i: states[i.words])

    def for_search(self, params: PyTree) -> PyTree:
        if self.settings.parser.decoder != "lstm":
            return params
        own = params["params"]
        tables = {"decoder": LSTMDecoder.projected(own["decoder"], own["tokens"])}
        return {**params, PROJECTED: jax.device_put(tables)}

    def grammar(self, train: Sequence[Instance], preprocessor: Preprocessor) -> Grammar:
        variables = {
            leaf.token
            for tokens in {instance.tokens for instance in train}
            for leaf in tree.leaves(preprocessor.parse(preprocessor.write(tokens, {})))
            if leaf.role is tree.Role.VARIABLE and leaf.token in tokens
        }
        return Grammar.learn(train, variables=variables)

    def _model(self, stage: str) -> nn.Module:
        settings = self.settings.parser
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
        return Seq2Seq(
            encoder=encoders[settings.encoder],
            decoder=decoders[settings.decoder],
            num_words=len(self.vocabularies.words),
            num_tokens=len(self.vocabularies.tokens),
            size=size,
            use_tags=settings.use_tags,
            embedding_dropout=settings.embedding_dropout,
            pretrained=self._word_vectors(stage),
            copying=settings.copying,
        )
