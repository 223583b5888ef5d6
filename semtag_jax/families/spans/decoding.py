"""Searches a question with one trained model, or with several whose scores are averaged."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from data_pipeline.batches import Arrays, Instance
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.formalisms.frames import Framed
from data_pipeline.schemas import Tools
from semtag_jax.encoders.topics import Topics
from semtag_jax.families.predictor import Candidate
from semtag_jax.families.spans import cutting
from semtag_jax.families.spans.checks import Call
from semtag_jax.families.spans.listed import Listed
from semtag_jax.families.spans.model import FrameScores, SpanModel
from semtag_jax.families.spans.parts import Request
from semtag_jax.families.spans.preprocessing import request_of
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.families.spans.search import Search, Site
from semtag_jax.families.spans.writing import Writer

# So many questions are read together, which is what a pretrained encoder gains from.
_CHUNK = 512


class Network(NamedTuple):
    """One parser of an ensemble, and what makes its row for each request."""

    model: SpanModel
    read: Callable[[Sequence[Request]], list[Arrays]]


class _Searched(NamedTuple):
    """The likeliest calls for one request, and `SpanModel.cuts` of its words."""

    calls: list[Call]
    cuts: np.ndarray | None


@dataclasses.dataclass(frozen=True)
class Decoder:
    """Gives `beam_size` candidates for each question. `topics` needs a pretrained encoder."""

    networks: Sequence[Network]
    rows: FrameRows
    formalism: Framed
    tools: Tools | None
    topics: Topics | None
    beam_size: int

    def candidates(self, questions: Sequence[Instance]) -> list[list[Candidate]]:
        """Returns those of each question, the likeliest first."""
        beams: list[list[Candidate]] = []
        for chunk in (questions[at : at + _CHUNK] for at in range(0, len(questions), _CHUNK)):
            requests = [request_of(question) for question in chunk]
            inputs = zip(*(network.read(requests) for network in self.networks), strict=True)
            beams += map(self._of_question, chunk, inputs)
        return beams

    def _of_question(self, question: Instance, rows: Sequence[Arrays]) -> list[Candidate]:
        """Where a question seems to hold several requests, each is also searched by itself."""
        whole, names = request_of(question), question.situation.names
        searched = self._searched(whole, names, rows)
        ways = cutting.ways(
            whole.pieces, searched.cuts if cutting.applies(self.formalism) else None
        )
        calls = {(0, len(whole.pieces)): searched.calls}
        if extents := sorted({extent for way in ways for extent in way.requests} - calls.keys()):
            parts = [whole.cut(*extent) for extent in extents]
            inputs = zip(*(network.read(parts) for network in self.networks), strict=True)
            for extent, part, part_rows in zip(extents, parts, inputs, strict=True):
                calls[extent] = self._searched(part, names, part_rows).calls
        catalogue, knows_words = self.rows.catalogue, bool(self.topics)
        writer = Writer(question, catalogue, self.formalism, self.tools, knows_words)
        return writer.candidates(ways, calls)[: self.beam_size]

    def _searched(self, request: Request, names: CurrentNames, rows: Sequence[Arrays]) -> _Searched:
        members = [
            (n.model, row, n.model.states(row)) for n, row in zip(self.networks, rows, strict=True)
        ]

        listed = Listed(self.rows.catalogue, names, request.pieces)

        def scores(site: Site) -> FrameScores:
            by_member = (
                model.arguments(self.rows.frame(row, *site), states)
                for model, row, states in members
            )
            return FrameScores(*map(_mean, zip(*by_member, strict=True)))

        def on_topic(label: str) -> float:
            if not self.topics:
                return 0.0
            log_odds = self.topics.log_odds(label, rows[0]["sentence"][0]) + listed.gain(label)
            return float(-np.logaddexp(0, -log_odds))

        labels = _mean([model.labels(row, states) for model, row, states in members])
        search = Search(self.rows.catalogue, request, listed, self.beam_size, scores)
        calls = [
            Call(log_prob, part, on_topic(part.slot.name), search.supporters(part))
            for log_prob, part in search.results(labels)
        ]
        return _Searched(calls, _mean([model.cuts(states) for model, _, states in members]))


def _mean(arrays: Sequence[Any]) -> Any:
    return arrays[0] if len(arrays) == 1 or arrays[0] is None else np.mean(arrays, axis=0)
