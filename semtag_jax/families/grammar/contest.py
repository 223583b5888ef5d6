"""Compares greedy searches for a grammar, by how well each parses pairs that it has not seen."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from data_pipeline.formalisms.formalism import NUMBER
from data_pipeline.sampling import evenly_spaced
from semtag_jax.families.grammar import compression, induction, search
from semtag_jax.families.grammar.boundaries import Boundaries
from semtag_jax.families.grammar.grammar import InducedGrammar
from semtag_jax.families.grammar.induction import Induction
from semtag_jax.families.grammar.rules import Alphabet, Production, RuleTree
from semtag_jax.families.grammar.work import OutOfWorkError, Work

NEARLY_ALL = 0.95
_PAIRS_TO_LEARN_FROM, _MOST_HELD_OUT = 600, 100
_FINALISTS = 2


class Heat(NamedTuple):
    """One stage of a contest.

    Attributes:
        steps: The work that each search gets. Judging it may take a quarter as much.
        least_right: The contest ends here unless some search gets this share right.
    """

    steps: int
    least_right: float = 0.0


class Entrant(NamedTuple):
    """A search, the share of held-out pairs that it parses right, and whether it ran to its end."""

    induction: Induction
    right: float
    is_finished: bool


def held_out(pairs: Sequence[Production]) -> Sequence[Production]:
    """Returns the pairs that judge the searches, which are at most a fifth."""
    return evenly_spaced(pairs[4::5], _MOST_HELD_OUT)


def winner(
    alphabet: Alphabet,
    pairs: Sequence[Production],
    searches: Sequence[tuple[Boundaries, int]],
    heats: Sequence[Heat],
) -> Entrant:
    """Returns the search that parses the most pairs right. Fewer rules break a tie.

    Args:
        alphabet: That of the pairs.
        pairs: Distinct pairs.
        searches: The boundaries and the round size of each search.
        heats: At most two searches go on to the next, and none once one is nearly always right.
    """
    tests = dict.fromkeys(held_out(pairs))
    train = induction.sample((pair for pair in pairs if pair not in tests), _PAIRS_TO_LEARN_FROM)
    train = [*_copied_numerals(alphabet, train), *train]
    for steps, least_right in heats:
        entrants = []
        for boundaries, round_size in searches:
            one = Induction(boundaries, round_size)
            is_finished = one.extend(train, Work(steps))
            entrants.append(Entrant(one, _share_right(alphabet, one, [*tests], steps), is_finished))
        best, *_ = entrants = sorted(entrants, key=_rank)
        if not least_right <= best.right < NEARLY_ALL:
            break
        finalists = (e.induction for e in entrants[:_FINALISTS] if e.right >= best.right / 2)
        searches = [(one.boundaries, one.round_size) for one in finalists]
    return best


def _copied_numerals(alphabet: Alphabet, pairs: Sequence[Production]) -> list[Production]:
    """Returns rules such as ⟨17, 17⟩, which save no length if numerals have only one use."""
    copied = {letter for pair in pairs for letter in pair.source if letter in pair.target}
    return [Production(c, c) for c in sorted(copied) if NUMBER.fullmatch(alphabet.decode(c)[0])]


def _rank(entrant: Entrant) -> tuple[float, ...]:
    rules = entrant.induction.rules
    return -entrant.right, not entrant.is_finished, len(rules), sum(map(compression.length, rules))


def _share_right(
    alphabet: Alphabet, one: Induction, pairs: Sequence[Production], steps: int
) -> float:
    grammar, work, right = InducedGrammar(alphabet, tuple(one.rules)), Work(steps // 4), 0
    scores = _counted_scores(grammar, one.current_trees())
    with contextlib.suppress(OutOfWorkError):
        for pair in pairs:
            best = search.meanings(grammar, scores, pair.source, work, width=1)
            right += any(derived.meaning == pair.target for derived in best)
    return right / max(len(pairs), 1)


def _counted_scores(
    grammar: InducedGrammar, trees: Sequence[RuleTree]
) -> Float[np.ndarray, "places rules"]:
    """Returns log p(rule | place) by counting, which needs no training."""
    shape = grammar.first_places[-1], len(grammar.rules)
    counts = np.zeros(shape)
    for tree in trees:
        for choice in grammar.choices(tree):
            counts[choice] += 1
    counts += (counts.sum(axis=0) + 1) / (counts.sum() + len(grammar.rules))
    return np.log(counts / counts.sum(axis=1, keepdims=True))
