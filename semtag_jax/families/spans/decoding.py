"""Searches a question with one trained model, or with several whose scores are averaged."""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from data_pipeline.batches import Arrays, Instance
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.formalisms.frames import Framed
from data_pipeline.schemas import Tools
from data_pipeline.text import Extent
from semtag_jax.config import DecodeSettings
from semtag_jax.encoders.topics import Topics
from semtag_jax.families.predictor import Candidate
from semtag_jax.families.spans import cutting, supporters
from semtag_jax.families.spans.checks import Call
from semtag_jax.families.spans.listed import Listed
from semtag_jax.families.spans.parameters import FrameScores
from semtag_jax.families.spans.parts import Part, Request, Slot
from semtag_jax.families.spans.preprocessing import request_of
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.families.spans.scoring import RequestScores, Scorer
from semtag_jax.families.spans.search import Search, Site
from semtag_jax.families.spans.writing import Writer

# So many questions are read together. More would be hardly faster, and take more memory.
_CHUNK = 128


class Network(NamedTuple):
    """One parser of an ensemble, and what makes its row for each request."""

    scorer: Scorer
    read: Callable[[Sequence[Request]], list[Arrays]]


class _Read(NamedTuple):
    """A request, its row for the first network, and each network's scores of its words."""

    request: Request
    row: Arrays
    scores: Sequence[RequestScores]


class _Searched(NamedTuple):
    """The ways to cut a question, and the likeliest calls for each request that they give."""

    ways: Sequence[cutting.Way]
    calls: Mapping[Extent, Sequence[Call]]


@dataclasses.dataclass(frozen=True)
class Decoder:
    """Gives the candidates of questions.

    Attributes:
        topics: What each label is about, if there is a pretrained encoder.
        settings: With `prune` there is one candidate for each question, and otherwise a beam.
    """

    networks: Sequence[Network]
    rows: FrameRows
    formalism: Framed
    tools: Tools | None
    topics: Topics | None
    settings: DecodeSettings

    def candidates(self, questions: Sequence[Instance]) -> list[list[Candidate]]:
        """Returns those of each question, the likeliest first."""
        beams: list[list[Candidate]] = []
        for chunk in (questions[at : at + _CHUNK] for at in range(0, len(questions), _CHUNK)):
            # Each step runs faster when it is done for all questions before the next one.
            wholes = self._read(list(map(request_of, chunk)))
            searched = list(map(self._searched, chunk, wholes))
            beams += map(self._written, chunk, searched)
        return beams

    def _read(self, requests: Sequence[Request]) -> list[_Read]:
        rows = [network.read(requests) for network in self.networks]
        scores = (n.scorer.requests(r) for n, r in zip(self.networks, rows, strict=True))
        return list(map(_Read, requests, rows[0], zip(*scores, strict=True)))

    def _searched(self, question: Instance, whole: _Read) -> _Searched:
        """Where a question seems to hold several requests, each is also searched by itself."""
        request, names = whole.request, question.situation.names
        likeliest = self._calls(whole, names)
        cuts = _mean([s.cuts for s in whole.scores]) if cutting.applies(self.formalism) else None
        if cuts is not None:
            mentions = self.rows.catalogue.utterance(*request).mentions
            if cutting.has_spare_value(likeliest[0].part, mentions):
                cuts = cuts + cutting.FOR_A_SPARE_VALUE
        ways = cutting.ways(request.pieces, cuts)
        calls = {(0, len(request.pieces)): likeliest}
        if extents := sorted({extent for way in ways for extent in way.requests} - calls.keys()):
            parts = self._read([request.cut(*extent) for extent in extents])
            calls |= {e: self._calls(part, names) for e, part in zip(extents, parts, strict=True)}
        return _Searched(ways, calls)

    def _written(self, question: Instance, searched: _Searched) -> list[Candidate]:
        catalogue, knows_words = self.rows.catalogue, bool(self.topics)
        writer = Writer(question, catalogue, self.formalism, self.tools, knows_words)
        return writer.candidates(*searched, 1 if self.settings.prune else self.settings.beam_size)

    def _calls(self, read: _Read, names: CurrentNames) -> list[Call]:
        """Returns the likeliest calls for one request."""
        catalogue = self.rows.catalogue
        listed = Listed(catalogue, names, read.request.pieces)

        def scores(site: Site) -> FrameScores:
            members = zip(self.networks, read.scores, strict=True)
            first, *others = (network.scorer.arguments(s, *site) for network, s in members)
            return FrameScores(*map(_mean, zip(first, *others, strict=True))) if others else first

        search = Search(catalogue, read.request, listed, self.settings, scores)
        results = search.results(_mean([s.labels for s in read.scores]))
        if not self.topics:
            return [Call(log_prob, part, 0.0, dict) for log_prob, part in results]

        def vouched(part: Part) -> dict[Slot, int]:
            return supporters.clear(part, search.supporters(part), read.row, catalogue)

        on_topic = {}
        for label in {part.slot.name for _, part in results}:
            log_odds = self.topics.log_odds(label, read.row["sentence"][0]) + listed.gain(label)
            on_topic[label] = float(-np.logaddexp(0, -log_odds))
        return [
            Call(log_prob, part, on_topic[part.slot.name], functools.partial(vouched, part))
            for log_prob, part in results
        ]


def _mean(arrays: Sequence[Any]) -> Any:
    return arrays[0] if len(arrays) == 1 or arrays[0] is None else np.mean(arrays, axis=0)
