"""The likeliest frames of an utterance, from the top down: its label, its arguments, and theirs."""

import functools
import heapq
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from jaxtyping import Float

from data_pipeline import text
from data_pipeline.values import requests
from semtag_jax.config import DecodeSettings
from semtag_jax.families.spans import forms
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.chart import LEAST, likely_spans, log_add, span_scores
from semtag_jax.families.spans.forms import Utterance
from semtag_jax.families.spans.listed import Listed
from semtag_jax.families.spans.parameters import FrameScores
from semtag_jax.families.spans.parts import Part, Request, Slot

_MOST_FRAMES = 64

_T = TypeVar("_T")


class Site(NamedTuple):
    """A label on some pieces."""

    label: str
    start: int
    end: int


class ScoredPart(NamedTuple):
    """A frame or one of its arguments, with its log-probability."""

    log_prob: float
    part: Part


class Search:
    """The search of one request, which keeps a beam of frames at each site.

    With `settings.prune`, it looks at first only for meanings that are likelier than `LEAST`.
    `scores` runs the model for a site. It is asked for at most `_MOST_FRAMES` of them.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        request: Request,
        listed: Listed,
        settings: DecodeSettings,
        scores: Callable[[Site], FrameScores],
    ) -> None:
        self._catalogue, self._request, self._scores = catalogue, request, scores
        self._size, self._floor = settings.beam_size, LEAST if settings.prune else -math.inf
        self._pieces, self._listed = request.pieces, listed
        self._frames: dict[Site, list[ScoredPart]] = {}
        self._supports: dict[Site, np.ndarray | None] = {}

    def results(self, labels: Float[np.ndarray, " labels"]) -> list[ScoredPart]:
        """Returns at least one whole meaning, the likeliest first, given the labels' scores."""
        labels, length = self._listed.labels(labels), len(self._pieces)
        log_probs = labels.tolist()
        likeliest = _top(list(range(len(labels))), log_probs, self._size, max(log_probs) + LEAST)
        roots = {Site(self._catalogue.labels[at], 0, length): log_probs[at] for at in likeliest}
        meanings = self._meanings(roots)
        if not meanings and self._floor > -math.inf:
            self._floor, self._frames = -math.inf, {}
            meanings = self._meanings(roots)
        # If no search ended in a whole meaning, a bare call stands in, with next to no probability.
        label = next(filter(None, [*(at.label for at in roots), *self._catalogue.labels]), "")
        return meanings or [ScoredPart(-99.0, Part(Slot("", "frame", label), 0, length))]

    def supporters(self, whole: Part) -> dict[Slot, int]:
        """Returns the piece that speaks most for each constant in one of the `results`."""
        positions: dict[Slot, int] = {}
        for part in (part for part in whole.walk() if part.constants):
            if (supports := self._supports[_site(part)]) is not None:
                constants = self._catalogue.signatures[part.slot.name].constants
                best = (part.start + supports.argmax(axis=0)).tolist()
                positions |= {slot: best[constants.index(slot)] for slot in part.constants}
        return positions

    def _meanings(self, roots: Mapping[Site, float]) -> list[ScoredPart]:
        return self._best(
            ScoredPart(label_log_prob + log_prob, part)
            for site, label_log_prob in roots.items()
            for log_prob, part in self._whole(site)
        )

    def _whole(self, site: Site) -> list[ScoredPart]:
        """Returns the likeliest frames at a site, with all their nested frames filled in."""
        if site not in self._frames and len(self._frames) < _MOST_FRAMES:
            self._frames[site] = []  # So a frame cannot hold itself.
            outlines = self._outlines(site)
            self._frames[site] = self._best(frame for o in outlines for frame in self._filled(o))
        return self._frames.get(site, [])

    def _outlines(self, site: Site) -> list[ScoredPart]:
        """Finds the likeliest arguments of a frame, but not yet what is within them."""
        constants, scores = self._catalogue.signatures[site.label].constants, self._scores(site)
        self._supports[site] = scores.supports
        beam = self._spans(site, scores.spans)
        scored_slots = zip(constants, scores.constants.tolist(), strict=True)
        for role, rivals in itertools.groupby(scored_slots, lambda scored: scored[0].role):
            logits: dict[tuple[Slot, ...], float] = {(): 0.0}
            logits |= {(slot,): logit for slot, logit in rivals}
            total = functools.reduce(log_add, logits.values())
            likeliest = heapq.nlargest(self._size, logits, key=logits.__getitem__)
            beam = self._best(
                ScoredPart(
                    log_prob + logits[chosen] - total,
                    part._replace(constants=part.constants + chosen),
                )
                for log_prob, part in beam
                for chosen in dict.fromkeys([*likeliest, ()])
                if not (chosen and any(inner.slot.role == role for inner in part.parts))
            )
        return beam

    def _filled(self, outline: ScoredPart) -> list[ScoredPart]:
        """Returns the likeliest ways to fill in the frames that are an outline's arguments."""
        beam = [outline]
        for place, part in enumerate(outline.part.parts):
            if part.slot.source == "frame":
                beam = self._best(
                    ScoredPart(outer + inner, _with_part(frame, place, filled))
                    for outer, frame in beam
                    for inner, filled in self._whole(_site(part))
                )
        # A frame with no label is a mere list.
        return [scored for scored in beam if scored.part.slot.name or scored.part.parts]

    def _spans(self, site: Site, scores: Float[np.ndarray, "n 3 slots"]) -> list[ScoredPart]:
        """Goes through the likely spans from left to right, keeping the best sets of them."""
        slots, offset = self._catalogue.signatures[site.label].slots, site.start
        by_span = span_scores(scores)
        if self._listed.names:
            by_span += self._listed.gains(site.label, offset, by_span)
        spans, after = likely_spans(by_span)
        # To point at any of a value's words is to point at the value, so those chances add up.
        merged: dict[Part, float] = {}
        for start, end, number, score in spans:
            new = self._widened(Part(slots[number], offset + start, offset + end), site)
            merged[new] = log_add(merged[new], score) if new in merged else score

        beam: list[tuple[float, tuple[Part, ...]]] = [(-after[0], ())]
        for new in sorted(filter(self._has_value, merged), key=lambda part: part.start):
            # A set's prospect is its score, plus the log-partition of the remaining words.
            prospects = [
                log_prob + after[max(parts[-1].end if parts else 0, new.start) - offset]
                for log_prob, parts in beam
            ]
            beam = _top(beam, prospects, 4 * self._size, self._floor)
            beam += [
                (log_prob + merged[new], (*parts, new))
                for log_prob, parts in beam
                if self._fits(new, parts, site.label)
            ]
        frame = Slot("", "frame", site.label)
        best = _top(beam, [log_prob for log_prob, _ in beam], self._size, self._floor)
        return [ScoredPart(p, Part(frame, site.start, site.end, parts)) for p, parts in best]

    def _widened(self, part: Part, site: Site) -> Part:
        """Moves a span to the one mention that it overlaps, as "5" does "minus 5"."""
        if not forms.converts(part.slot):
            return part
        wholes = [
            (start, end)
            for (start, end), _, values in self._utterance.mentions
            if part.slot.name in values and site.start <= start and end <= site.end
            if start < part.end and part.start < end
        ]
        return part._replace(start=wholes[0][0], end=wholes[0][1]) if len(wholes) == 1 else part

    @functools.cached_property
    def _utterance(self) -> Utterance:
        return self._catalogue.utterance(*self._request)

    def _has_value(self, part: Part) -> bool:
        """Returns whether a part's words can be written in the form that its slot takes."""
        if part.slot.source != "span" or (forms.copies(part.slot) and part.slot.kind != "number"):
            return True
        span, synonyms = (part.start, part.end), self._catalogue.synonyms
        return forms.written(part.slot, span, self._utterance, synonyms) is not None

    def _fits(self, new: Part, earlier: Sequence[Part], label: str) -> bool:
        if not earlier:
            return True
        slot, last = new.slot, earlier[-1]
        if new.start < last.end:
            return False
        if slot.source == "constant" and (last.slot, last.end) == (slot, new.start):
            return False  # The two words of "white board" give one constant.
        if slot.role in self._catalogue.repeated or all(p.slot.role != slot.role for p in earlier):
            return True
        return self._is_next_name(new, earlier, label)

    def _is_next_name(self, new: Part, earlier: Sequence[Part], label: str) -> bool:
        """Returns whether a span is "the shed" of "close the gate and the shed": one more call."""
        between = [text.folded(piece) for piece in self._pieces[earlier[-1].end : new.start]]
        is_listed = earlier[-1].slot == new.slot and self._listed.covers(label, new.slot)
        return is_listed and requests.coordinates(between)

    def _best(self, parts: Iterable[ScoredPart]) -> list[ScoredPart]:
        parts = list(parts)
        return _top(parts, [scored.log_prob for scored in parts], self._size, self._floor)


def _top(items: list[_T], scores: Sequence[float], count: int, floor: float) -> list[_T]:
    """Returns in order the best `count` of the items that score above `floor`."""
    order = [index for index, score in enumerate(scores) if score > floor]
    order.sort(key=scores.__getitem__, reverse=True)
    return [items[index] for index in order[:count]]


def _with_part(frame: Part, place: int, filled: Part) -> Part:
    """Returns a frame with the arguments of `filled` in one of its parts."""
    parts = list(frame.parts)
    parts[place] = filled._replace(slot=parts[place].slot)
    return frame._replace(parts=tuple(parts))


def _site(part: Part) -> Site:
    return Site(part.slot.name, part.start, part.end)
