"""Finds the likeliest sets of clauses for a question, by a beam over the slots of a query."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from data_pipeline.batches import UNKNOWN, Arrays, Vocabulary
from semtag_jax.families.clauses import model, rows, structure
from semtag_jax.families.clauses.options import ClauseOption
from semtag_jax.families.clauses.question import ReadQuestion
from semtag_jax.families.clauses.structure import StructureReader, WholeQuery

# After the values and the head, each of these may add one clause. Queries are scored as wholes
# after the first three, which settle their shape, and again at the end.
_SHAPING_SLOTS = ("group", "order", "limit")
_FURTHER_SLOTS = ("test", "also", "test", "group", "also", "also")
# Until its shape is settled, a hypothesis may be this far behind. A group may make up for that.
_MARGIN = 20.0
# The features of a whole query seldom add more than this.
_MOST_GAIN = 3.0
_ROUNDING = 1e-3


class ScoredQuery(NamedTuple):
    """The positions of some options, and the query that they make."""

    chosen: tuple[int, ...]
    whole: WholeQuery
    score: float


class _Beam(NamedTuple):
    """Some hypotheses, with each one's sum for each word, its features' score and `Has` flags."""

    chosen: list[tuple[int, ...]]
    sums: Float[np.ndarray, "b 2n"]
    scores: Float[np.ndarray, " b"]
    flags: np.ndarray


@dataclasses.dataclass(frozen=True, eq=False)
class QuerySearch:
    """The search for one question.

    Attributes:
        question: The question.
        options: All its options.
        slots: Their positions, by `options.by_slot`.
        demands: Their `structure.Demands`.
        row: Their arrays, and those of the words.
        params: The model's.
        features: Numbers the features of whole queries.
        structures: Judges whole queries.
    """

    question: ReadQuestion
    options: Sequence[ClauseOption]
    slots: Mapping[str | int, Sequence[int]]
    demands: Int[np.ndarray, "options 3"]
    row: Arrays
    params: Arrays
    features: Vocabulary
    structures: StructureReader

    def best(self, width: int, margin: float) -> list[ScoredQuery]:
        """Returns up to `width` queries, the best first, and few that are `margin` behind that."""
        sums = np.zeros((1, self.offers.shape[1]), np.float32)
        beam = _Beam([()], sums, np.zeros(1), np.zeros(1, int))
        for at in self.question.values:
            beam = self._extended(beam, self.slots[at], width // 2, _MARGIN, is_optional=False)
        beam = self._extended(beam, self.slots["select"], 2 * width, _MARGIN, is_optional=False)
        for slot in _SHAPING_SLOTS:
            beam = self._extended(beam, self.slots[slot], 3 * width, _MARGIN, is_optional=True)
        beam = self._judged(beam, margin)
        exhausted = set[
            str
        ]()  # An option gains no more later, when more of its words are explained.
        for slot in (slot for slot in _FURTHER_SLOTS if slot not in exhausted):
            places, earlier = self.slots.get(slot, []), set(beam.chosen)
            beam = self._extended(beam, places, width, margin + _MOST_GAIN, is_optional=True)
            if earlier.issuperset(beam.chosen):
                exhausted.add(slot)
        return self.scored(beam.chosen)

    def scored(self, hypotheses: Iterable[tuple[int, ...]]) -> list[ScoredQuery]:
        """Returns those that are queries, the best first. Each gains what its joins pass."""
        complete, wholes = [], []
        for chosen in hypotheses:
            if whole := self._whole(chosen):
                complete.append((*chosen, *(self._through[name] for name in sorted(whole.through))))
                ignored = structure.ignored_senses(self.question, (self.options[p] for p in chosen))
                wholes.append(whole._replace(features=[*whole.features, *ignored]))
        arrays = query_arrays(complete, wholes, len(self.options), self.features)
        scores = model.sums(self.params, self.offers, self.option_scores, arrays).tolist()
        return sorted(map(ScoredQuery, complete, wholes, scores), key=lambda query: -query.score)

    def is_allowed(self, chosen: Iterable[int]) -> bool:
        """Returns whether each option's demands are met by those before it."""
        flags = 0
        for gives, needs, forbids in self.demands[list(chosen)].tolist():
            if flags & needs != needs or flags & forbids:
                return False
            flags |= gives
        return True

    @functools.cached_property
    def offers(self) -> Float[np.ndarray, "options 2n"]:
        return model.offers(model.tag_scores(self.params, self.row), self.row)

    @functools.cached_property
    def option_scores(self) -> Float[np.ndarray, " options"]:
        return model.option_scores(self.params, self.row)

    @functools.cached_property
    def _through(self) -> dict[str, int]:
        return {self.options[place].clause.term.relation: place for place in self.slots["through"]}

    def _judged(self, beam: _Beam, margin: float) -> _Beam:
        """Keeps the hypotheses that are queries, and adds the scores of their whole features.

        Those come in order, so judging stops at the first that could not come within the margin.
        """
        totals = (np.log1p(beam.sums).sum(axis=1) + beam.scores).tolist()
        gains: dict[int, float] = {}
        best = -np.inf
        for index, (chosen, total) in enumerate(zip(beam.chosen, totals, strict=True)):
            if total + _MOST_GAIN < best - margin:
                break
            if whole := self._whole(chosen):
                gains[index] = self._weight_of(whole.features)
                best = max(best, total + gains[index])
        kept = list(gains)
        scores = beam.scores[kept] + list(gains.values())
        return _Beam([beam.chosen[i] for i in kept], beam.sums[kept], scores, beam.flags[kept])

    def _weight_of(self, features: Iterable[str]) -> float:
        """Returns `model.feature_scores` for one list of names, without making arrays."""
        weights, numbers = self.params["features"], map(self.features.number, features)
        return sum(weights.item(number) for number in numbers if number != UNKNOWN)

    def _whole(self, chosen: tuple[int, ...]) -> WholeQuery | None:
        if chosen not in self._wholes:
            clauses = [self.options[place].clause for place in chosen]
            self._wholes[chosen] = self.structures.whole(clauses, self.question)
        return self._wholes[chosen]

    @functools.cached_property
    def _wholes(self) -> dict[tuple[int, ...], WholeQuery | None]:
        return {}

    def _extended(
        self, beam: _Beam, places: Sequence[int], width: int, margin: float, *, is_optional: bool
    ) -> _Beam:
        """Adds one of some options to each hypothesis. A last row of zeros stands for none."""
        if not (places and beam.chosen):
            return beam
        indices = np.array([*places, -1] if is_optional else places)
        offers, option_scores, demands = (
            array[indices] for array in (self.offers, self.option_scores, self.demands)
        )
        if is_optional:
            offers[-1], option_scores[-1], demands[-1] = 0, 0, 0
        gives, needs, forbids = demands.T
        flags = beam.flags[:, None]
        is_allowed = (flags & needs == needs) & (flags & forbids == 0)
        scores = np.where(is_allowed, beam.scores[:, None] + option_scores, -np.inf)
        # Two orders of the same options are one hypothesis, so a slot's second turn needs spares.
        is_second_turn = not set(places).isdisjoint(itertools.chain(*beam.chosen))
        count = 3 * width if is_second_turn else width
        pairs = best_pairs(beam.sums, offers, scores, count, margin)
        kept: dict[frozenset[int], tuple[int, int, tuple[int, ...]]] = {}
        for parent, column in pairs:
            chosen = (*beam.chosen[parent], *places[column : column + 1])
            if len(key := frozenset(chosen)) == len(chosen):
                kept.setdefault(key, (parent, column, chosen))
            if len(kept) == width:
                break
        parents = np.array([parent for parent, _, _ in kept.values()], int)
        columns = np.array([column for _, column, _ in kept.values()], int)
        return _Beam(
            [chosen for _, _, chosen in kept.values()],
            beam.sums[parents] + offers[columns],
            beam.scores[parents] + option_scores[columns],
            beam.flags[parents] | gives[columns],
        )


def best_pairs(
    sums: Float[np.ndarray, "b 2n"],
    offers: Float[np.ndarray, "options 2n"],
    scores: Float[np.ndarray, "b options"],
    count: int,
    margin: float,
) -> list[tuple[int, int]]:
    """Returns up to `count` pairs (h, o) within a margin of the best, and the best first.

    A pair's total is scores[h, o] + Σ_i log(1 + sums[h, i] + offers[o, i]). An option gains the
    most where the sums are least, which bounds each total, so that few need computing.
    """
    gains = np.log1p(offers / (1 + sums.min(axis=0))).sum(axis=1)
    bounds = (scores + np.log1p(sums).sum(axis=1)[:, None] + gains).ravel()

    def totals_of(indices: np.ndarray) -> np.ndarray:
        parents, columns = np.divmod(indices, len(offers))
        return np.log(1 + sums[parents] + offers[columns]).sum(axis=1) + scores[parents, columns]

    indices = np.flatnonzero(bounds > -np.inf)
    if len(indices) > 2 * count:
        first = totals_of(indices[np.argpartition(-bounds[indices], count)[:count]])
        indices = np.flatnonzero(bounds >= max(first.min(), first.max() - margin) - _ROUNDING)
    totals = totals_of(indices)
    order = np.argsort(-totals, kind="stable")[:count]
    order = order[totals[order] > totals.max(initial=-np.inf) - margin]
    return [divmod(index, len(offers)) for index in indices[order].tolist()]


def query_arrays(
    queries: Sequence[Sequence[int]],
    wholes: Sequence[WholeQuery],
    options: int,
    features: Vocabulary,
) -> Arrays:
    """Returns which options each query has, and the numbers of its own features."""
    chosen = np.zeros((len(queries), options), bool)
    for row, places in zip(chosen, queries, strict=True):
        row[list(places)] = True
    return {
        "query_options": chosen,
        "query_features": rows.numbered([w.features for w in wholes], features),
    }
