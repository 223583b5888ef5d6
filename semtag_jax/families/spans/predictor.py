"""Searches with a trained spans parser."""

import dataclasses
import functools
import typing
from collections.abc import Sequence
from typing import Any, Self

from data_pipeline.batches import Instance, Vocabularies, Vocabulary
from data_pipeline.formalisms import detection
from data_pipeline.formalisms.frames import Framed
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.families.predictor import Candidate, Predictor, Weights
from semtag_jax.families.pretrained import PretrainedInput
from semtag_jax.families.spans import decoding, network
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.model import SpanParser
from semtag_jax.families.spans.preprocessing import SpanPreprocessor, read_pieces
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.families.spans.settings import SpanSettings
from semtag_jax.layers import inference
from semtag_jax.runs.folder import RunFolder


@dataclasses.dataclass(frozen=True, eq=False)
class SpanPredictor(Predictor):
    """Its fields are those of `SpanFamily`, as the run folder has kept them."""

    preprocessor_class = SpanPreprocessor

    formalism: Framed
    rows: FrameRows
    pretrained: PretrainedInput

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        weights, saved = Weights.load(settings, folder), folder.vocabularies()
        vocabularies = Vocabularies.from_json(saved)
        formalism = typing.cast(Framed, detection.from_json(saved["formalism"]))
        catalogue = Catalogue.from_json(saved["catalogue"])
        rows = FrameRows(vocabularies.words, Vocabulary(saved["features"]), catalogue)
        pretrained = PretrainedInput.load(settings, vocabularies, folder)
        return cls(settings, vocabularies, weights, formalism, rows, pretrained)

    @classmethod
    def search(
        cls, runs: Sequence[tuple[Self, Sequence[Instance]]], settings: DecodeSettings
    ) -> list[list[Candidate]]:
        first, questions = runs[0]
        members = [run._member(questions) for run, _ in runs]
        return decoding.search(members, questions, first.rows, first.formalism, settings)

    @classmethod
    def exported(cls, saved: dict[str, Any]) -> dict[str, Any]:
        """Drops the training pairs' values from the saved tokens, as the model never writes one."""
        return saved | {"tokens": saved["symbols"]}

    def _member(self, questions: Sequence[Instance]) -> inference.Member:
        states = self.pretrained.states([question.words for question in questions])
        pairs = zip(questions, states, strict=True)
        rows = [self.rows.utterance(read_pieces(question)) | state for question, state in pairs]
        return inference.Member(self._model, self.weights.parser, rows)

    @functools.cached_property
    def _model(self) -> SpanParser:
        family_settings = SpanSettings.of(self.settings)
        pretrained = self.pretrained.module(
            self.settings.stages[-1], family_settings.embedding_dropout
        )
        return network.build(family_settings, self.rows, pretrained)
