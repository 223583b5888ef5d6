"""The likeliest frames of an utterance, from the top down: its label, its arguments, and theirs."""

import functools
import heapq
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from data_pipeline import text
from data_pipeline.values import requests
from semtag_jax.families.spans import forms
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.forms import Utterance
from semtag_jax.families.spans.listed import Listed
from semtag_jax.families.spans.model import FrameScores
from semtag_jax.families.spans.parts import Part, Request, Slot

# A label or a span that is less likely than this is not looked into.
_LEAST = math.log(0.005)
_MOST_SPANS = 200
_MOST_FRAMES = 64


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
    """The search of one request, which keeps the best `size` frames at each site.

    `scores` runs the model for a site. It is asked for at most `_MOST_FRAMES` of them.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        request: Request,
        listed: Listed,
        size: int,
        scores: Callable[[Site], FrameScores],
    ) -> None:
        self._catalogue, self._request, self._size, self._scores = catalogue, request, size, scores
        self._pieces, self._listed = request.pieces, listed
        self._frames: dict[Site, list[ScoredPart]] = {}
        self._supports: dict[Site, np.ndarray | None] = {}

    def results(self, labels: Float[np.ndarray, " labels"]) -> list[ScoredPart]:
        """Returns at least one whole meaning, the likeliest first, given the labels' scores."""
        labels, length = self._listed.labels(labels), len(self._pieces)
        likeliest = np.argsort(-labels)[: self._size]
        roots = {
            Site(self._catalogue.labels[label], 0, length): float(labels[label])
            for label in likeliest
            if labels[label] > labels[likeliest[0]] + _LEAST
        }
        meanings = self._best(
            ScoredPart(label_log_prob + log_prob, part)
            for site, label_log_prob in roots.items()
            for log_prob, part in self._whole(site)
        )
        # If no search ended in a whole meaning, a bare call stands in, with next to no probability.
        label = next(filter(None, [*(at.label for at in roots), *self._catalogue.labels]), "")
        return meanings or [ScoredPart(-99.0, Part(Slot("", "frame", label), 0, length))]

    def supporters(self, whole: Part) -> dict[Slot, int]:
        """Returns the piece that speaks most for each constant in one of the `results`."""
        positions: dict[Slot, int] = {}
        for part in (part for part in whole.walk() if part.constants):
            if (supports := self._supports[_site(part)]) is not None:
                constants = self._catalogue.signatures[part.slot.name].constants
                best = supports.argmax(axis=0).tolist()
                positions |= {slot: best[constants.index(slot)] for slot in part.constants}
        return positions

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
        count = len(self._catalogue.signatures[site.label].slots)
        beam = self._spans(site, scores.spans[site.start : site.end, :, :count])
        scored_slots = zip(constants, scores.constants.tolist(), strict=False)
        for role, rivals in itertools.groupby(scored_slots, lambda scored: scored[0].role):
            logits: dict[tuple[Slot, ...], float] = {(): 0.0}
            logits |= {(slot,): logit for slot, logit in rivals}
            total = np.logaddexp.reduce([*logits.values()])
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
        if outline.part.slot.name and all(p.slot.source != "frame" for p in outline.part.parts):
            return [outline]
        beam = [ScoredPart(outline.log_prob, outline.part._replace(parts=()))]
        for part in outline.part.parts:
            is_frame = part.slot.source == "frame"
            inner = self._whole(_site(part)) if is_frame else [ScoredPart(0, part)]
            beam = self._best(
                ScoredPart(
                    a + b, frame._replace(parts=(*frame.parts, new._replace(slot=part.slot)))
                )
                for (a, frame), (b, new) in itertools.product(beam, inner)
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
        beam = [ScoredPart(-after[0], Part(Slot("", "frame", site.label), site.start, site.end))]
        # To point at any of a value's words is to point at the value, so those chances add up.
        merged: dict[Part, float] = {}
        for start, end, number, score in spans:
            new = self._widened(Part(slots[number], offset + start, offset + end), site)
            merged[new] = float(np.logaddexp(merged.get(new, -np.inf), score))
        for new, score in sorted(merged.items(), key=lambda item: item[0].start):
            start = new.start - offset
            beam += [
                ScoredPart(log_prob + score, part._replace(parts=(*part.parts, new)))
                for log_prob, part in beam
                if self._fits(new, part.parts, site.label)
            ]
            if len(beam) > 4 * self._size:
                reached = (
                    scored.part.parts[-1].end - offset if scored.part.parts else 0
                    for scored in beam
                )
                # A set's prospect is its score, plus the log-partition of the remaining words.
                prospects = [
                    scored.log_prob + after[max(at, start)]
                    for scored, at in zip(beam, reached, strict=True)
                ]
                beam = [beam[index] for index in np.argsort(prospects)[-4 * self._size :]]
        return self._best(iter(beam))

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

    def _fits(self, new: Part, earlier: Sequence[Part], label: str) -> bool:
        role, source, *_ = new.slot
        if earlier and new.start < earlier[-1].end:
            return False
        is_taken = role not in self._catalogue.repeated and any(
            p.slot.role == role for p in earlier
        )
        if is_taken and not self._is_next_name(new, earlier, label):
            return False
        if source != "span":  # The two words of "white board" give one constant.
            goes_on = bool(earlier) and (earlier[-1].slot, earlier[-1].end) == (new.slot, new.start)
            return source == "frame" or not goes_on
        utterance = self._utterance if forms.converts(new.slot) else Utterance(self._pieces, ())
        span = new.start, new.end
        return forms.written(new.slot, span, utterance, self._catalogue.synonyms) is not None

    def _is_next_name(self, new: Part, earlier: Sequence[Part], label: str) -> bool:
        """Returns whether a span is "the shed" of "close the gate and the shed": one more call."""
        between = [text.folded(piece) for piece in self._pieces[earlier[-1].end : new.start]]
        is_listed = earlier[-1].slot == new.slot and self._listed.covers(label, new.slot)
        return is_listed and requests.coordinates(between)

    def _best(self, parts: Iterator[ScoredPart]) -> list[ScoredPart]:
        return heapq.nlargest(self._size, parts, key=lambda scored: scored.log_prob)


def span_scores(scores: Float[np.ndarray, "n 3 slots"]) -> Float[np.ndarray, "first last slots"]:
    """Returns the score of each span, by its first and its last word."""
    start, inside, end = scores.astype(float).swapaxes(0, 1)
    running = inside.cumsum(axis=0)
    return (start + inside - running)[:, None] + (end + running)


def likely_spans(
    spans: Float[np.ndarray, "first last slots"],
) -> tuple[list[tuple[Any, ...]], list[float]]:
    """Returns (start, end, slot, score) of the spans with large marginals, from left to right.

    The second result has, for each position, `loss.log_partition` of the words from there on.
    """
    n = len(spans)
    if not spans.size:
        return [], [0.0] * (n + 1)
    peak = spans.max(axis=-1)
    totals = peak + np.log(np.exp(spans - peak[..., None]).sum(axis=-1))
    before, after = np.zeros((2, n + 1))
    for i, j in zip(range(n), reversed(range(n)), strict=True):
        before[i + 1] = np.logaddexp.reduce(before[: i + 1] + totals[: i + 1, i], initial=before[i])
        after[j] = np.logaddexp.reduce(totals[j, j:] + after[j + 1 :], initial=after[j + 1])
    outside = np.where(np.tri(n, dtype=bool).T, before[:n, None] + after[1:] - after[0], -np.inf)
    marginals = (spans + outside[..., None]).ravel()
    kept = np.flatnonzero(marginals > _LEAST)
    kept = np.sort(kept[np.argsort(-marginals[kept])[:_MOST_SPANS]])
    first, last, slot = np.unravel_index(kept, spans.shape)
    columns = first, last + 1, slot, spans[first, last, slot]
    return list(zip(*(column.tolist() for column in columns), strict=True)), after.tolist()


def _site(part: Part) -> Site:
    return Site(part.slot.name, part.start, part.end)
