"""Finds a question's likeliest meanings by CKY, and adds up the derivations of each."""

import collections
import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from semtag_jax.families.grammar import chart
from semtag_jax.families.grammar.chart import Stretch
from semtag_jax.families.grammar.grammar import ROOT, InducedGrammar
from semtag_jax.families.grammar.rules import RuleTree
from semtag_jax.families.grammar.work import Work

# A meaning is dropped if its score is this much below the best for the same words and place.
_NEGLIGIBLE = 12.0


class DerivedMeaning(NamedTuple):
    """Tokens in letters, the log-sum of their derivations' scores, and the best derivation."""

    meaning: str
    score: float
    tree: RuleTree


def meanings(
    grammar: InducedGrammar,
    scores: Float[np.ndarray, "places rules"],
    source: str,
    work: Work,
    width: int,
) -> list[DerivedMeaning]:
    """Returns up to `width` meanings of some words, best first. There may be none."""
    derived: dict[Stretch, list[tuple[int, DerivedMeaning]]] = collections.defaultdict(list)

    @functools.cache
    def filling(stretch: Stretch, place: int) -> list[DerivedMeaning]:
        work.spend(5 + 3 * len(derived[stretch]))
        placed = (
            DerivedMeaning(meaning, score + scores.item(place, number), tree)
            for number, (meaning, score, tree) in derived[stretch]
        )
        return _best(placed, width)

    for stretch, edges in chart.forest(grammar.numbers, source, work).items():
        for rule, gaps in edges:
            number = grammar.numbers[rule]
            beam: list[tuple[float, tuple[DerivedMeaning, ...]]] = [(0.0, ())]
            for place, gap in enumerate(gaps, grammar.first_places[number]):
                longer = [(s + f.score, (*fs, f)) for s, fs in beam for f in filling(gap, place)]
                beam = sorted(longer, key=lambda scored: -scored[0])[:width]
            for score, fillers in beam:
                meaning = rule.filled(filler.meaning for filler in fillers)
                work.spend(8 + len(meaning) // 16)  # Copies of copies grow exponentially.
                tree = RuleTree(rule, *stretch, tuple(filler.tree for filler in fillers))
                derived[stretch].append((number, DerivedMeaning(meaning, score, tree)))
    return filling((0, len(source)), ROOT)


def _best(derived: Iterable[DerivedMeaning], width: int) -> list[DerivedMeaning]:
    merged: dict[str, DerivedMeaning] = {}
    for one in sorted(derived, key=lambda one: -one.score):
        if better := merged.get(one.meaning):
            total = better.score + math.log1p(math.exp(one.score - better.score))
            merged[one.meaning] = better._replace(score=total)
        else:
            merged[one.meaning] = one
    ranked = sorted(merged.values(), key=lambda one: -one.score)[:width]
    return [one for one in ranked if one.score > ranked[0].score - _NEGLIGIBLE]
