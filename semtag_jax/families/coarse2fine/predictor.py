"""Searches with a trained Coarse2Fine."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Self

import flax.linen as nn
import numpy as np
from jaxtyping import PyTree

from data_pipeline.batches import Instance
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.families import token_search
from semtag_jax.families.coarse2fine.model import Coarse2Fine
from semtag_jax.families.coarse2fine.preprocessing import TablePreprocessor
from semtag_jax.families.coarse2fine.settings import Coarse2FineSettings
from semtag_jax.families.coarse2fine.table_encoder import TableTagger
from semtag_jax.families.coarse2fine.vocabularies import TableVocabularies
from semtag_jax.families.predictor import Candidate, Predictor, Weights
from semtag_jax.layers import inference
from semtag_jax.runs.folder import RunFolder


@dataclasses.dataclass(frozen=True, eq=False)
class Coarse2FinePredictor(Predictor):
    preprocessor_class = TablePreprocessor

    vocabularies: TableVocabularies

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        weights = Weights.load(settings, folder)
        return cls(settings, TableVocabularies.from_json(folder.vocabularies()), weights)

    @classmethod
    def search(
        cls, runs: Sequence[tuple[Self, Sequence[Instance]]], settings: DecodeSettings
    ) -> list[list[Candidate]]:
        first, questions = runs[0]
        members = [run._member(tagged) for run, tagged in runs]
        return token_search.search(members, questions, first.vocabularies, settings)

    def tagger(self) -> nn.Module:
        return TableTagger(self.settings.tagger.size, self.settings.tagger.dropout)

    @property
    def searches_greedily(self) -> bool:
        return True

    def attention(self, pairs: Sequence[Instance]) -> tuple[np.ndarray, PyTree]:
        rows = [self.vocabularies.parser_row(pair) for pair in pairs]
        return token_search.attention(self._model, self.weights.parser, rows)

    def _member(self, questions: Sequence[Instance]) -> inference.Member:
        rows = [self.vocabularies.parser_input(question) for question in questions]
        return inference.Member(self._model, self.weights.parser, rows)

    @functools.cached_property
    def _model(self) -> Coarse2Fine:
        family_settings = Coarse2FineSettings.of(self.settings)
        return Coarse2Fine(
            self.vocabularies.sketches,
            family_settings.size,
            family_settings.use_tags,
            family_settings.dropout,
        )
