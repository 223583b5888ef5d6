"""Coarse2Fine, for questions that each come with a table."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import flax.linen as nn
import numpy as np
import optax

from data_pipeline.batches import Arrays, Instance
from semtag_jax.config import Settings
from semtag_jax.encoders.vectors import word_vectors
from semtag_jax.families.coarse2fine.model import Coarse2Fine
from semtag_jax.families.coarse2fine.preprocessing import TablePreprocessor
from semtag_jax.families.coarse2fine.table_encoder import TableTagger
from semtag_jax.families.coarse2fine.vocabularies import TableVocabularies, repeated_words
from semtag_jax.families.family import SEQ2SEQ_KEYS
from semtag_jax.families.sequential import Sequential
from semtag_jax.runs.folder import VOCABULARIES, RunFolder
from semtag_jax.training import Task


@dataclasses.dataclass(frozen=True, eq=False)
class Coarse2FineFamily(Sequential):
    """`vectors` has the frozen vector of each word. Trained models hold their own copy."""

    name: ClassVar[str] = "coarse2fine"
    preprocessor = TablePreprocessor
    unused_keys = (
        *SEQ2SEQ_KEYS,
        *("data.join_aliases", "data.de_bruijn", "data.spell_names", "data.final_marks"),
        *("data.lexicon", "data.database", "data.facts"),
        *("data.symbol_pattern", "data.symbol_groups", "data.joint_symbols"),
        *("tagger.layers", "parser.encoder_layers", "parser.pretrained"),
        *("parser.embedding_dropout", "decode.count_model"),
        *("augment.value_pairs", "augment.grafted_pairs"),
    )

    vocabularies: TableVocabularies
    vectors: np.ndarray | None = None

    @classmethod
    def defaults(cls, settings: Settings, pairs: int) -> dict[str, Any]:
        return {
            **dict.fromkeys(("decode.constrained", "decode.rerank", "decode.count_model"), False),
            **{"parser.copying": False, "augment.substitution_pairs": 0},
            **{"decode.read_cells": True, "decode.beam_size": 5},
        }

    @classmethod
    def learn(
        cls, settings: Settings, train: Sequence[Instance], resumed: RunFolder | None
    ) -> Self:
        data = settings.data
        words, vectors = word_vectors(
            data.word_vectors, repeated_words(train), data.word_vector_size
        )
        return cls(settings, TableVocabularies.with_words(words, train), vectors)

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        return cls(settings, TableVocabularies.from_json(folder.read(VOCABULARIES)))

    @functools.cached_property
    def tagger(self) -> nn.Module:
        return TableTagger(self.settings.tagger.size, self.settings.tagger.dropout)

    @functools.cached_property
    def model(self) -> nn.Module:
        parser = self.settings.parser
        return Coarse2Fine(self.vocabularies.sketches, parser.size, parser.use_tags, parser.dropout)

    def task(self, *arguments: Any, **options: Any) -> Task:
        task = super().task(*arguments, **options)
        parts: Any = {"params": task.optimizer, "frozen": optax.set_to_zero()}
        return dataclasses.replace(task, optimizer=optax.partition(parts, {p: p for p in parts}))

    def _constants(self) -> Arrays:
        return {"vectors": np.asarray(self.vectors)}
