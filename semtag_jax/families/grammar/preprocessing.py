"""Prepares pairs for rules that people can read."""

import dataclasses
from collections.abc import Sequence
from typing import ClassVar, Self

from data_pipeline import DataSettings
from data_pipeline.batches import Preprocessor
from data_pipeline.entities import Raw
from data_pipeline.example import Example
from data_pipeline.formalisms import Formalism, Tree
from data_pipeline.schemas import Tools


@dataclasses.dataclass(frozen=True)
class GrammarPreprocessor(Preprocessor):
    """Links nothing, stems no word and rewrites no meaning, so the rules see all of a pair."""

    links: ClassVar[bool] = False

    @classmethod
    def learn(
        cls,
        train: Sequence[Example],
        formalism: Formalism,
        utterances: Raw,
        settings: DataSettings,
        tools: Tools | None = None,
    ) -> Self:
        normalizer = dataclasses.replace(utterances.normalizer, stem=False)
        utterances = dataclasses.replace(utterances, normalizer=normalizer)
        settings = dataclasses.replace(settings, compact=False)
        learned = super().learn(train, formalism, utterances, settings, tools)
        return dataclasses.replace(learned, variable_names={})

    def canonical(self, example: Example) -> Tree:
        """Renames no variable, which would make a phrase's meaning depend on what precedes it."""
        return self.parse(example.meaning)

    def _with_checks(self, train: Sequence[Example]) -> Self:
        """None are needed, since a derivation accounts for every word and every token."""
        return self
