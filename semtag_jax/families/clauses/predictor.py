"""Searches with a trained clauses parser, in NumPy."""

import dataclasses
import functools
import typing
from collections.abc import Sequence
from typing import Self

import numpy as np

from data_pipeline import saving, text
from data_pipeline.batches import Arrays, Instance, Vocabularies
from data_pipeline.formalisms import Sql, detection
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.encoders.sentences import PACKAGES_TO_LOAD, SentenceEncoder
from semtag_jax.families.clauses import decoding
from semtag_jax.families.clauses.cells import CellIndex
from semtag_jax.families.clauses.knowledge import Interpreter, Knowledge
from semtag_jax.families.clauses.preprocessing import ClausePreprocessor
from semtag_jax.families.clauses.word_vectors import WordCosines
from semtag_jax.families.predictor import Candidate, Predictor, Weights
from semtag_jax.runs.folder import RunFolder


@dataclasses.dataclass(frozen=True, eq=False)
class ClausePredictor(Predictor):
    """`weights.parser` holds the parameters of `model`: the priors, plus what training added.

    Attributes:
        knowledge: What was learned without gradients.
        formalism: The queries' dialect and spelling.
        cosines: The encoder's, if the run has one.
    """

    preprocessor_class = ClausePreprocessor
    lengths = (1,)

    knowledge: Knowledge
    formalism: Sql
    cosines: WordCosines | None

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        saved, (tagger, shifts) = folder.vocabularies(), Weights.read(settings, folder)
        vocabularies = Vocabularies.from_json(saved)
        params = {
            name: np.float32(prior) + shifts["params"][name]
            for name, prior in saved["priors"].items()
        }
        knowledge = saving.from_json(saved["knowledge"], Knowledge)
        formalism = typing.cast(Sql, detection.from_json(saved["formalism"]))
        cosines = WordCosines(SentenceEncoder.load(folder)) if settings.parser.pretrained else None
        return cls(settings, vocabularies, Weights(tagger, params), knowledge, formalism, cosines)

    def with_database(self, path: str) -> Self:
        predictor = dataclasses.replace(
            self, settings=self.settings.with_values({"data.database": path})
        )
        # This indexes the cells as they are now, and leaves no work for the first question.
        question = Instance((), (), copies=tuple(text.pieces("Which two of these since 2031?")))
        decoding.candidates(predictor.interpreter, self.weights.parser, question, 1)
        return predictor

    @classmethod
    def search(
        cls, runs: Sequence[tuple[Self, Sequence[Instance]]], settings: DecodeSettings
    ) -> list[list[Candidate]]:
        """An ensemble takes the mean of its runs' weights."""
        first, questions = runs[0]
        params: Arrays = first.weights.parser
        if len(runs) > 1:
            params = {
                name: np.mean([run.weights.parser[name] for run, _ in runs], 0) for name in params
            }
        return [
            decoding.candidates(first.interpreter, params, question, settings.beam_size)
            for question in questions
        ]

    @property
    def packages(self) -> set[str]:
        return set(PACKAGES_TO_LOAD) if self.cosines else set()

    @functools.cached_property
    def interpreter(self) -> Interpreter:
        """It has the database's cells, or without a database only those of the training pairs."""
        known, database = self.knowledge, self.settings.data.database
        cells = (
            CellIndex.read(database, known.schema, known.names)
            if database
            else CellIndex(known.names)
        )
        interpreter = Interpreter(known, self.formalism, cells, self.cosines)
        interpreter.naming.warm_up()
        return interpreter
