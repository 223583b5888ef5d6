"""Searches with a trained spans parser."""

import dataclasses
import functools
import typing
from collections.abc import Sequence
from typing import Any, Self

from data_pipeline.batches import Instance, Vocabularies, Vocabulary
from data_pipeline.formalisms import detection
from data_pipeline.formalisms.frames import Framed
from data_pipeline.schemas import Tools
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.encoders import sentences
from semtag_jax.encoders.encoder import Pretrained
from semtag_jax.encoders.sentences import SentenceEncoder
from semtag_jax.families.predictor import JAX_PACKAGES, Candidate, Predictor, Weights
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.decoding import Decoder, Network
from semtag_jax.families.spans.preprocessing import SpanPreprocessor
from semtag_jax.families.spans.reading import RequestReader, reads_top_layer, shares_encoder
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.runs.folder import PRETRAINED, RunFolder


@dataclasses.dataclass(frozen=True, eq=False)
class SpanPredictor(Predictor):
    """Its fields are those of `SpanFamily`, as the run folder has kept them."""

    preprocessor_class = SpanPreprocessor
    lengths = (1,)

    formalism: Framed
    tools: Tools | None
    reader: RequestReader

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        weights, saved = Weights.read(settings, folder), folder.vocabularies()
        vocabularies = Vocabularies.from_json(saved)
        formalism = typing.cast(Framed, detection.from_json(saved["formalism"]))
        tools = Tools.from_json(saved["tools"]) if "tools" in saved else None
        catalogue = Catalogue.from_json(saved["catalogue"])
        rows = FrameRows(vocabularies.words, Vocabulary(saved["features"]), catalogue)
        encoder = SentenceEncoder.load(folder) if shares_encoder(settings) else None
        tunable = Pretrained.load(folder.path / PRETRAINED) if reads_top_layer(settings) else None
        reader = RequestReader(settings, rows, encoder, tunable).with_saved(saved)
        return cls(settings, vocabularies, weights, formalism, tools, reader)

    @classmethod
    def search(
        cls, runs: Sequence[tuple[Self, Sequence[Instance]]], settings: DecodeSettings
    ) -> list[list[Candidate]]:
        first, questions = runs[0]
        networks, reader = [run._network for run, _ in runs], first.reader
        decoder = Decoder(
            networks, reader.rows, first.formalism, first.tools, reader.topics, settings
        )
        return decoder.candidates(questions)

    @classmethod
    def exported(cls, saved: dict[str, Any]) -> dict[str, Any]:
        """Drops the training pairs' values from the saved tokens, as the model never writes one."""
        return saved | {"tokens": saved["symbols"]}

    @property
    def packages(self) -> set[str]:
        packages = set(JAX_PACKAGES) if self.settings.has_tagger else set()
        if self.reader.encoder:
            packages |= sentences.PACKAGES_TO_LOAD
        if self.reader.tunable:
            packages |= sentences.PACKAGES_TO_BUILD
        return packages

    @functools.cached_property
    def _network(self) -> Network:
        return self.reader.network(self.weights.parser["params"])
