"""Makes a training row: a pair's query, and the wrong queries that it must outscore."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from data_pipeline.batches import Arrays
from semtag_jax.families.clauses import search
from semtag_jax.families.clauses.knowledge import Interpreter
from semtag_jax.families.clauses.learning import DerivedPair
from semtag_jax.families.clauses.options import Clause
from semtag_jax.families.clauses.search import QuerySearch

_BEAM_WIDTH, _MARGIN = 48, 12.0
_MOST_NEIGHBOURS = 96
# For each clause of the right query, and for each slot, so many of the best others are tried.
_OTHERS_PER_SLOT = 14
_FAVOUR = 4.0
_SLOT_ORDER = ("select", "also", "group", "order", "test", "limit")


def training_rows(
    interpreter: Interpreter, pairs: Sequence[DerivedPair], params: Arrays
) -> list[Arrays]:
    """Returns the row of each pair."""
    usual = {o.clause for pair in pairs for o in pair.options if o.clause.anchor is None}
    return [_row(interpreter, pair, params, usual) for pair in pairs]


def _row(
    interpreter: Interpreter, pair: DerivedPair, params: Arrays, usual: Collection[Clause]
) -> Arrays:
    """Returns a row whose first query is the right one.

    The others are the best under `params`: of all queries, and of those that differ by one clause.
    Training will favour the `usual` clauses, so those are always among the rivals.
    """
    likeness = interpreter.naming.of(pair.question, pair.counts)
    finder = interpreter.search(pair.question, likeness, params)
    places = {option.clause: place for place, option in enumerate(finder.options)}
    gold = tuple(places[o.clause] for o in pair.options if o.clause.slot != "through")
    favoured = {places[clause] for clause in usual}
    neighbours = finder.scored(filter(finder.is_allowed, _neighbours(finder, gold, favoured)))
    neighbours.sort(
        key=lambda query: -query.score - _FAVOUR * len(favoured.intersection(query.chosen))
    )
    queries: dict[frozenset[int], search.ScoredQuery] = {}
    for query in (
        *finder.scored([gold]),
        *neighbours[:_MOST_NEIGHBOURS],
        *finder.best(_BEAM_WIDTH, _MARGIN),
    ):
        queries.setdefault(frozenset(query.chosen), query)

    used = {place: number for number, place in enumerate(sorted(set().union(*queries)))}
    chosen = [[used[place] for place in query.chosen] for query in queries.values()]
    wholes = [query.whole for query in queries.values()]
    return {
        **interpreter.row(
            pair.question, interpreter.arrays([finder.options[place] for place in used]), likeness
        ),
        **search.query_arrays(chosen, wholes, len(used), interpreter.knowledge.features),
    }


def _neighbours(
    finder: QuerySearch, gold: tuple[int, ...], favoured: Collection[int]
) -> Iterator[tuple[int, ...]]:
    """Yields the queries with one clause fewer, one replaced, or one more."""

    def rank(place: int) -> int:
        clause = finder.options[place].clause
        return -1 if clause.anchor is not None else _SLOT_ORDER.index(clause.slot)

    def best_of(slot: str | int, kept: list[int]) -> list[int]:
        others = [place for place in finder.slots.get(slot, []) if place not in gold]
        words = np.log1p(finder.offers[kept].sum(axis=0) + finder.offers[others]).sum(axis=1)
        favour = _FAVOUR * np.array([place in favoured for place in others])
        order = np.argsort(-words - favour - finder.option_scores[others], kind="stable")
        return [others[index] for index in order[:_OTHERS_PER_SLOT]]

    for index, place in enumerate(gold):
        clause, before, after = finder.options[place].clause, gold[:index], gold[index + 1 :]
        if clause.anchor is None:
            yield tuple(sorted((*before, *after), key=rank))
        for other in best_of(
            clause.slot if clause.anchor is None else clause.anchor, [*before, *after]
        ):
            yield tuple(sorted((*before, other, *after), key=rank))
    for slot in _SLOT_ORDER:
        for other in best_of(slot, list(gold))[: _OTHERS_PER_SLOT // 2]:
            yield tuple(sorted((*gold, other), key=rank))
