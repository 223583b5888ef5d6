"""Writes what the searches found as candidates: one call, or one for each request."""

import dataclasses
import heapq
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from data_pipeline.batches import Instance
from data_pipeline.formalisms.frames import Frame, Framed, several
from data_pipeline.formalisms.structured.layout import LIST
from data_pipeline.grounding import Source
from data_pipeline.schemas import Tools
from data_pipeline.text import Extent, Span
from data_pipeline.values import requests
from semtag_jax.families.predictor import Candidate, tree_if_well_formed
from semtag_jax.families.spans import endings
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.chart import LEAST
from semtag_jax.families.spans.checks import Call, PlacedCall
from semtag_jax.families.spans.cutting import Way
from semtag_jax.families.spans.parts import Aligned, Part

# A request that is off topic or incomplete makes a cut less likely, but by no more than this. So
# "lock the door and order a pizza" is declined, and not taken for its first half. After a mere
# comma, such words are more often a remark, so there the limit is twice as far.
_LEAST_PLAUSIBLE = math.log(0.01)
# Words that say no value are more often a remark than a request of their own.
_BARE = math.log(0.2)
# So many readings of each request are combined, and so many of the combinations are written.
_MOST_CALLS, _MOST_COMBINATIONS = 4, 16


class _Meaning(NamedTuple):
    """What tells one candidate from another, before the work of describing and checking it.

    Attributes:
        tokens: Those of `whole`.
        log_prob: The total of the readings that give it.
        whole: The frame of all its calls.
        frames: The frames of its requests, in order. One that no tool does has the label `LIST`.
        placed: The likeliest reading of each request.
    """

    tokens: Sequence[str]
    log_prob: float
    whole: Frame
    frames: Sequence[Frame]
    placed: Sequence[PlacedCall]


@dataclasses.dataclass(frozen=True)
class Writer:
    """Writes the candidates of one question.

    Attributes:
        knows_words: Whether a pretrained encoder lets the model judge words that no pair has.
    """

    question: Instance
    catalogue: Catalogue
    formalism: Framed
    tools: Tools | None
    knows_words: bool

    def candidates(
        self, ways: Sequence[Way], calls: Mapping[Extent, Sequence[Call]], count: int
    ) -> list[Candidate]:
        """Returns the `count` likeliest, in order. Readings that give one meaning add up."""
        readings = self._readings(ways, calls)
        if self.formalism.keeps_words:  # No two readings put the same words in the same places.
            readings = readings[:count]
        meanings: dict[Sequence[str], _Meaning] = {}
        for log_prob, way, chosen in readings:
            is_negligible = log_prob <= LEAST
            if is_negligible and len(meanings) >= count:
                break
            meaning = self._meaning(list(map(self._placed, chosen, way.requests)), log_prob)
            if not (earlier := meanings.get(meaning.tokens)):
                meanings[meaning.tokens] = meaning
            elif not is_negligible:  # So a confidence does not depend on `count`.
                total = float(np.logaddexp(earlier.log_prob, log_prob))
                meanings[meaning.tokens] = earlier._replace(log_prob=min(total, 0.0))
        ranked = sorted(meanings.values(), key=lambda meaning: -meaning.log_prob)
        return list(map(self._candidate, ranked[:count]))

    def _readings(
        self, ways: Sequence[Way], calls: Mapping[Extent, Sequence[Call]]
    ) -> list[tuple[float, Way, Sequence[Call]]]:
        """Returns the ways to cut with a call for each request, from the likeliest down."""
        if len(ways) == 1:
            return [(call.log_prob, ways[0], [call]) for call in calls[ways[0].requests[0]]]
        weights = [way.log_odds + self._plausibility(way, calls) for way in ways]
        total_weight = np.logaddexp.reduce(weights)
        readings = (
            (weight - total_weight + sum(call.log_prob for call in chosen), way, chosen)
            for way, weight in zip(ways, weights, strict=True)
            for chosen in itertools.product(
                *(calls[extent][:_MOST_CALLS] for extent in way.requests)
            )
        )
        return heapq.nlargest(_MOST_COMBINATIONS, readings, lambda reading: reading[0])

    def _plausibility(self, way: Way, calls: Mapping[Extent, Sequence[Call]]) -> float:
        """Returns how much less likely some cuts are for what they leave on each side."""
        if len(way.requests) == 1:
            return 0.0
        parts = [calls[extent][0].part for extent in way.requests]
        roles = [{slot.role for slot in (*p.constants, *(q.slot for q in p.parts))} for p in parts]
        total = self.catalogue.cut_log_odds
        gaps = (self.question.words[a[1] : b[0]] for a, b in itertools.pairwise(way.requests))
        has_conjunction = any(not requests.CONJUNCTIONS.isdisjoint(gap) for gap in gaps)
        least = _LEAST_PLAUSIBLE if has_conjunction else 2 * _LEAST_PLAUSIBLE
        for index, (part, extent) in enumerate(zip(parts, way.requests, strict=True)):
            label, has_roles = part.slot.name, roles[index]
            is_call = label != LIST and has_roles.issuperset(
                self.catalogue.signatures[label].required
            )
            # "A latte, and make it decaf" is one call, as its halves do not clash.
            goes_on = (
                index and label == parts[index - 1].slot.name and not has_roles & roles[index - 1]
            )
            plausibility = calls[extent][0].on_topic if is_call and not goes_on else -math.inf
            total += max(plausibility, least) + (0 if has_roles else _BARE)
        return total

    def _placed(self, call: Call, extent: Extent) -> PlacedCall:
        """The last request gets back the marks that end the question."""
        (start, end), pieces = extent, self.question.copies
        cut = pieces[start:] if end == len(self.question.words) else pieces[start:end]
        aligned = Aligned(cut, call.part, self.question.situation.now)
        restored = endings.restored(aligned, self.catalogue.endings)
        return PlacedCall(
            call,
            restored,
            sum(map(len, pieces[:start])),
            self.catalogue,
            self.question.situation.names,
        )

    def _meaning(self, placed: Sequence[PlacedCall], log_prob: float) -> _Meaning:
        frames = [frame for request in placed for frame in self._frames(request.aligned)]
        calls = [frame for frame in frames if frame.label != LIST]
        frame = self.formalism.ordered(several(calls) if calls else frames[0])
        tokens = tuple(self.formalism.unframe(self.tools.completed(frame) if self.tools else frame))
        return _Meaning(tokens, float(log_prob), frame, frames, placed)

    def _candidate(self, meaning: _Meaning) -> Candidate:
        tokens, log_prob, frame, frames, placed = meaning
        gaps = tuple(gap for call in frames for gap in self.catalogue.gaps(call))
        starts = [request.offset for request in placed[1:]]
        ends = [request.offset + sum(map(len, request.aligned.pieces)) for request in placed[:-1]]
        sources = [Source("", *joining_words) for joining_words in zip(ends, starts, strict=True)]
        sources += [source for request in placed for source in request.sources(self.knows_words)]
        objections = [*gaps, *(reason for request in placed for reason in request.objections())]
        if len({call.label == LIST for call in frames}) > 1:
            objections.append("a part of the request asks for something that no tool does")
        return Candidate(
            tokens,
            log_prob,
            meaning=tree_if_well_formed(tokens, self.formalism),
            tags=self._tags(placed),
            spans=tuple(span for request in placed for span in _spans(request)),
            warnings=gaps,
            objections=tuple(objections),
            missing=tuple(self.catalogue.missing(frame)),
            sources=tuple(sources),
            on_topic=sum(r.call.on_topic for r in placed) if self.knows_words else None,
        )

    def _frames(self, aligned: Aligned) -> Iterator[Frame]:
        """Yields a request's call, or one for each name in "close the gate and the shed"."""
        root, names = aligned.root, self.question.situation.names
        by_role: dict[object, list[Part]] = {}
        for part in root.parts:
            is_list = part.slot.role in self.catalogue.repeated
            by_role.setdefault(part if is_list else part.slot.role, []).append(part)
        for parts in itertools.product(*by_role.values()):
            one = aligned._replace(root=root._replace(parts=parts))
            yield self.catalogue.frame(one, names, keep_words=self.formalism.keeps_words)

    def _tags(self, placed: Sequence[PlacedCall]) -> tuple[str | None, ...]:
        tags: list[str | None] = [None] * len(self.question.copies)
        starts = list(itertools.accumulate(map(len, self.question.copies), initial=0))
        for request in placed:
            first = starts.index(request.offset)
            tags[first : first + len(request.aligned.pieces)] = request.aligned.tags()
        return tuple(tags[: len(self.question.words)])


def _spans(request: PlacedCall) -> Iterator[Span]:
    for span in request.aligned.spans():
        yield Span(span.role, span.text, span.start + request.offset, span.end + request.offset)
