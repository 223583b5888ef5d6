"""Runs the model for the searches of many questions together."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import PyTree

from data_pipeline.batches import Arrays, Instance
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.formalisms.frames import Framed
from data_pipeline.schemas import Tools
from semtag_jax.config import DecodeSettings
from semtag_jax.encoders.topics import Topics
from semtag_jax.families.predictor import Candidate
from semtag_jax.families.spans import cutting
from semtag_jax.families.spans.model import SpanParser, SpanScores
from semtag_jax.families.spans.parts import Request
from semtag_jax.families.spans.preprocessing import request_of
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.families.spans.search import Search
from semtag_jax.families.spans.writing import Call, Writer
from semtag_jax.layers import inference


class Network(NamedTuple):
    """One parser of an ensemble, and what makes its row for each request."""

    model: SpanParser
    params: PyTree
    read: Callable[[Sequence[Request]], list[Arrays]]


class _Searched(NamedTuple):
    """The likeliest calls for one request, and `SpanScores.cuts` of its words."""

    calls: list[Call]
    cuts: np.ndarray | None


@dataclasses.dataclass(frozen=True)
class Decoder:
    """The scores of an ensemble's networks are averaged. `topics` needs a pretrained encoder."""

    networks: Sequence[Network]
    rows: FrameRows
    formalism: Framed
    tools: Tools | None
    topics: Topics | None
    settings: DecodeSettings

    def candidates(self, questions: Sequence[Instance]) -> list[list[Candidate]]:
        """Returns those of each question, the likeliest first.

        Where a question seems to hold several requests, each of those is searched by itself too.
        """
        wholes = [(request_of(question), question.situation.names) for question in questions]
        searched = self._searched(wholes)
        ways = [
            cutting.ways(request.pieces, cuts if cutting.applies(self.formalism) else None)
            for (request, _), (_, cuts) in zip(wholes, searched, strict=True)
        ]
        # The first way leaves a question whole.
        extents = [sorted({extent for way in some[1:] for extent in way.requests}) for some in ways]
        parts = [
            (request.cut(*extent), names)
            for (request, names), some in zip(wholes, extents, strict=True)
            for extent in some
        ]
        of_parts, beams = iter(self._searched(parts)), []
        for index, question in enumerate(questions):
            calls = {extent: next(of_parts).calls for extent in extents[index]}
            calls[0, len(question.words)] = searched[index].calls
            writer = Writer(
                question, self.rows.catalogue, self.formalism, self.tools, bool(self.topics)
            )
            beams.append(writer.candidates(ways[index], calls)[: self.settings.beam_size])
        return beams

    def _searched(self, requests: Sequence[tuple[Request, CurrentNames]]) -> list[_Searched]:
        """Each round runs the model on the labels and nested calls that the round before proposed."""
        inputs = [network.read([request for request, _ in requests]) for network in self.networks]
        firsts = self._scores(inputs)
        searches = [
            Search(self.rows.catalogue, request, names, self.settings.beam_size, first)
            for (request, names), first in zip(requests, firsts, strict=True)
        ]
        while wanted := [
            (i, site) for i, search in enumerate(searches) for site in search.wanted()
        ]:
            framed = ([self.rows.frame(rows[i], *site) for i, site in wanted] for rows in inputs)
            for (i, site), scores in zip(wanted, self._scores(framed), strict=True):
                searches[i].tell(site, scores)
        return [
            _Searched(self._calls(search, row), first.cuts)
            for search, row, first in zip(searches, inputs[0], firsts, strict=True)
        ]

    def _calls(self, search: Search, row: Arrays) -> list[Call]:
        def on_topic(label: str) -> float:
            return self.topics.log_prob(label, row["sentence"][0]) if self.topics else 0.0

        return [
            Call(log_prob, part, on_topic(part.slot.name), search.supporters(part))
            for log_prob, part in search.results()
        ]

    def _scores(self, inputs: Iterable[Sequence[Arrays]]) -> list[SpanScores]:
        outputs = [
            inference.apply(model, params, rows, batch_size=self.settings.batch_size)
            for (model, params, _), rows in zip(self.networks, inputs, strict=True)
        ]
        if len(outputs) == 1:
            return outputs[0]
        return jax.tree.map(lambda *arrays: np.mean(arrays, axis=0), *outputs)
