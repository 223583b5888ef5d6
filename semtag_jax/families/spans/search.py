"""The likeliest frames of an utterance, from the top down: its label, its arguments, and theirs."""

import functools
import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from data_pipeline import text
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.values import requests
from semtag_jax.families.spans import forms
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.forms import Utterance
from semtag_jax.families.spans.listed import Listed
from semtag_jax.families.spans.model import SpanScores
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
    """The search of one utterance. It runs no model, so that many can share a batch.

    Call `wanted`, score those sites with the model, and `tell` each its scores. Repeat until no
    site is wanted, which is after `_MOST_FRAMES` at the most, and then call `results`.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        request: Request,
        names: CurrentNames,
        size: int,
        first: SpanScores,
    ) -> None:
        """Starts a search that keeps the best `size` frames at each site.

        `first` has the model's scores of the labels, and of the likeliest label's arguments.
        """
        self._catalogue, self._request, self._size = catalogue, request, size
        self._pieces, self._listed = request.pieces, Listed(catalogue, names, request.pieces)
        log_probs = self._listed.labels(np.asarray(first.labels))
        labels = np.argsort(-log_probs)[:size]
        self._roots = {
            Site(catalogue.labels[label], 0, len(self._pieces)): float(log_probs[label])
            for label in labels
            if log_probs[label] > log_probs[labels[0]] + _LEAST
        }
        self._frames: dict[Site, list[ScoredPart]] = {}
        self._supports: dict[Site, np.ndarray] = {}
        self.tell(Site(catalogue.labels[np.argmax(first.labels)], 0, len(self._pieces)), first)

    def wanted(self) -> list[Site]:
        """Returns the sites whose scores are needed next."""
        frames = (scored.part for beam in self._frames.values() for scored in beam)
        inner = (_site(p) for frame in frames for p in frame.parts if p.slot.source == "frame")
        new = [p for p in dict.fromkeys([*self._roots, *inner]) if p not in self._frames]
        return new[: _MOST_FRAMES - len(self._frames)]

    def tell(self, site: Site, scores: SpanScores) -> None:
        """Finds the likeliest arguments of a frame, but not yet what is within them."""
        signature, numbers = self._catalogue.signatures[site.label], self._catalogue.slots
        spans = np.asarray(scores.spans)[site.start : site.end]
        beam = self._spans(site, spans[..., [numbers[slot] for slot in signature.slots]])
        for role, slots in itertools.groupby(signature.constants, lambda slot: slot.role):
            logits = {(): 0.0} | {(s,): float(scores.constants[numbers[s]]) for s in slots}
            total = np.logaddexp.reduce([*logits.values()])
            beam = self._best(
                ScoredPart(
                    log_prob + logit - total, part._replace(constants=part.constants + chosen)
                )
                for log_prob, part in beam
                for chosen, logit in logits.items()
                if not (chosen and any(inner.slot.role == role for inner in part.parts))
            )
        self._frames[site] = beam
        if scores.supports is not None:
            self._supports[site] = scores.supports

    def supporters(self, whole: Part) -> dict[Slot, int]:
        """Returns the piece that speaks most for each constant in one of the `results`."""
        return {
            slot: int(self._supports[_site(part)][:, self._catalogue.slots[slot]].argmax())
            for part in whole.walk()
            for slot in part.constants
            if _site(part) in self._supports
        }

    def results(self) -> list[ScoredPart]:
        """Returns at least one whole meaning, the likeliest first."""
        done: dict[Site, list[ScoredPart]] = {}

        def whole(site: Site) -> list[ScoredPart]:
            """Returns the likeliest frames at a site, with all their nested frames filled in."""
            if site not in done:
                done[site] = []  # So a frame cannot hold itself.
                outlines = self._frames.get(site, [])
                done[site] = self._best(frame for outline in outlines for frame in fill(outline))
            return done[site]

        def fill(outline: ScoredPart) -> list[ScoredPart]:
            """Returns the likeliest ways to fill in the frames that are an outline's arguments."""
            beam = [ScoredPart(outline.log_prob, outline.part._replace(parts=()))]
            for part in outline.part.parts:
                inner = whole(_site(part)) if part.slot.source == "frame" else [ScoredPart(0, part)]
                beam = self._best(
                    ScoredPart(
                        a + b, frame._replace(parts=(*frame.parts, new._replace(slot=part.slot)))
                    )
                    for (a, frame), (b, new) in itertools.product(beam, inner)
                )
            # A frame with no label is a mere list.
            return [scored for scored in beam if scored.part.slot.name or scored.part.parts]

        meanings = self._best(
            ScoredPart(label_log_prob + log_prob, part)
            for site, label_log_prob in self._roots.items()
            for log_prob, part in whole(site)
        )
        # If no search ended in a whole meaning, a bare call stands in, with next to no probability.
        label = next(filter(None, [*(at.label for at in self._roots), *self._catalogue.labels]), "")
        return meanings or [ScoredPart(-99.0, Part(Slot("", "frame", label), 0, len(self._pieces)))]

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
        if source != "span":
            return True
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

    The second result has, for each position, `model.log_partition` of the words from there on.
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
