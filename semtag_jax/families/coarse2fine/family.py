"""Trains Coarse2Fine and its tagger, which both read frozen word vectors."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import flax.linen as nn
import numpy as np
import optax

from data_pipeline.batches import Instance, Preprocessor
from data_pipeline.corpora.dataset import Dataset
from semtag_jax.config import Settings
from semtag_jax.encoders.vectors import word_vectors
from semtag_jax.families import tagger_training, tasks, token_training
from semtag_jax.families.coarse2fine.model import Coarse2Fine
from semtag_jax.families.coarse2fine.settings import Coarse2FineSettings
from semtag_jax.families.coarse2fine.table_encoder import TableTagger
from semtag_jax.families.coarse2fine.vocabularies import TableVocabularies, repeated_words
from semtag_jax.families.family import Family, TrainingData
from semtag_jax.layers import inference, word_dropout
from semtag_jax.runs.folder import RunFolder
from semtag_jax.training import Task


@dataclasses.dataclass(frozen=True, eq=False)
class Coarse2FineFamily(Family):
    """`vectors` has the frozen vector of each word. Trained models hold their own copy."""

    settings_class = Coarse2FineSettings

    vocabularies: TableVocabularies
    vectors: np.ndarray

    @classmethod
    def can_read(cls, data: Dataset) -> bool:
        return data.splits["train"][0].context is not None

    @classmethod
    def fit(
        cls,
        settings: Settings,
        train: Sequence[Instance],
        preprocessor: Preprocessor,
        resumed: RunFolder | None = None,
    ) -> Self:
        family_settings = Coarse2FineSettings.of(settings)
        words, vectors = word_vectors(
            family_settings.word_vectors, repeated_words(train), family_settings.word_vector_size
        )
        return cls(settings, TableVocabularies.with_words(words, train), vectors)

    def tagger(self) -> nn.Module:
        return TableTagger(self.settings.tagger.size, self.settings.tagger.dropout)

    def tagger_task(self, train: Sequence[Instance], dev: Sequence[Instance]) -> Task:
        constants = {"vectors": self.vectors}
        return _with_frozen_vectors(
            tagger_training.task(
                self.settings, self.tagger(), self.vocabularies, train, dev, constants
            )
        )

    def parser_task(self, data: TrainingData) -> Task:
        family_settings, vocabularies = Coarse2FineSettings.of(self.settings), self.vocabularies
        model = Coarse2Fine(
            vocabularies.sketches,
            family_settings.size,
            family_settings.use_tags,
            family_settings.dropout,
        )
        rows = [vocabularies.parser_row(instance) for instance in data.train]
        rows = word_dropout.with_rates(rows, rows, getattr(self.settings, data.stage).word_dropout)
        loss = token_training.loss(
            model, label_smoothing=0.0, attention_supervision=family_settings.attention_supervision
        )
        member = inference.Member(model, None, [vocabularies.parser_input(i) for i in data.dev])
        score = token_training.exact_match(member, data.dev, vocabularies)
        constants = {"vectors": self.vectors}
        return _with_frozen_vectors(
            tasks.make(
                self.settings,
                data.stage,
                model,
                rows,
                loss,
                score,
                start=data.start,
                constants=constants,
            )
        )


def _with_frozen_vectors(task: Task) -> Task:
    """The models keep the vectors in the collection "frozen", which gets no updates."""
    labels = {"params": "params", "frozen": "frozen"}
    optimizer = optax.partition({"params": task.optimizer, "frozen": optax.set_to_zero()}, labels)
    return dataclasses.replace(task, optimizer=optimizer)
