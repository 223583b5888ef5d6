"""Finds a question's likeliest meanings by CKY, and adds up the derivations of each."""

import collections
import functools
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from jaxtyping import Float

from data_pipeline.text import Extent
from semtag_jax.families.grammar import chart
from semtag_jax.families.grammar.grammar import ROOT, InducedGrammar
from semtag_jax.families.grammar.rules import Production, RuleTree
from semtag_jax.families.grammar.work import Work

# A meaning is dropped if its score is this much below the best for the same words and place.
_NEGLIGIBLE = 12.0


class DerivedMeaning(NamedTuple):
    """Tokens in letters, the log-sum of their derivations' scores, and the best derivation."""

    meaning: str
    score: float
    tree: RuleTree


class _Filling(NamedTuple):
    """A meaning for each of a rule's first gaps, and the sum of their scores."""

    score: float
    fillers: tuple[DerivedMeaning, ...]


_Scored = TypeVar("_Scored", DerivedMeaning, _Filling)


def meanings(
    grammar: InducedGrammar,
    scores: Float[np.ndarray, "places rules"],
    source: str,
    work: Work,
    width: int,
) -> list[DerivedMeaning]:
    """Returns up to `width` meanings of some words, best first. There may be none."""
    # The scores in here lack that of the outermost rule, which depends on its place.
    derived: dict[Extent, list[DerivedMeaning]] = collections.defaultdict(list)

    @functools.cache
    def in_place(stretch: Extent, place: int) -> list[DerivedMeaning]:
        work.spend(5 + 3 * len(derived[stretch]))
        placed = [
            DerivedMeaning(meaning, score + scores.item(place, grammar.number(tree.rule)), tree)
            for meaning, score, tree in derived[stretch]
        ]
        return _merged(placed)[:width]

    def fillings(rule: Production, gaps: Sequence[Extent]) -> list[_Filling]:
        beam = [_Filling(0.0, ())]
        for place, gap in zip(grammar.places(rule), gaps, strict=True):
            # Both lists are sorted, so at least i·j − 1 others beat the i-th with the j-th.
            longer = [
                _Filling(score + filler.score, (*fillers, filler))
                for rank, (score, fillers) in enumerate(beam, 1)
                for filler in in_place(gap, place)[: width // rank]
            ]
            work.spend(3 + len(longer))
            beam = _likely(longer)[:width]
        return beam

    def applied(rule: Production, stretch: Extent, filling: _Filling) -> DerivedMeaning:
        meaning = rule.filled(filler.meaning for filler in filling.fillers)
        work.spend(5 + len(meaning) // 16)  # Copies of copies grow exponentially.
        tree = RuleTree(rule, *stretch, tuple(filler.tree for filler in filling.fillers))
        return DerivedMeaning(meaning, filling.score, tree)

    for stretch, edges in chart.forest(grammar.rules_for(source), source, work).items():
        by_rule: dict[Production, list[_Filling]] = collections.defaultdict(list)
        for rule, gaps in edges:
            by_rule[rule] += fillings(rule, gaps)
        # A rule's fillings rank alike in every place, so the unlikely ones are never written out.
        for rule, ways in by_rule.items():
            written = [applied(rule, stretch, filling) for filling in _likely(ways)]
            derived[stretch] += _merged(written)[:width]
    return in_place((0, len(source)), ROOT)


def _merged(derived: Sequence[DerivedMeaning]) -> list[DerivedMeaning]:
    """Returns each likely meaning once, best first, with the sum over its derivations."""
    merged: dict[str, DerivedMeaning] = {}
    for one in _likely(derived):
        if better := merged.get(one.meaning):
            merged[one.meaning] = better._replace(score=np.logaddexp(better.score, one.score))
        else:
            merged[one.meaning] = one
    return _likely(list(merged.values()))


def _likely(scored: Sequence[_Scored]) -> list[_Scored]:
    """Returns those that are not negligible beside the best, which comes first."""
    ranked = sorted(scored, key=lambda one: -one.score)
    return [one for one in ranked if one.score > ranked[0].score - _NEGLIGIBLE]
