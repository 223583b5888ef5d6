"""Shortens a grammar greedily, so that it still derives all that it did.

A grammar's length is the number of its words and tokens, and a fraction for each gap. Two moves
shorten it. One takes a new inner rule out of all the rules that have it. The other takes known
rules out of a rule, or drops it if they derive all of it.
"""

import collections
import contextlib
import functools
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from data_pipeline.sampling import evenly_spaced
from semtag_jax.families.grammar import chart, splitting
from semtag_jax.families.grammar.boundaries import Boundaries
from semtag_jax.families.grammar.rules import GAP, GAP_NAMES, Production
from semtag_jax.families.grammar.work import OutOfWorkError, Work

_GAP_LENGTH = 0.25
# What an inner rule pays for each rule that has its words and lacks its tokens.
_COUNTEREXAMPLE = 4.0
# So many rules vote on what some words mean, and so many of the meanings are tried on all rules.
_VOTERS, _MEANINGS = 8, 4
_LONGEST_INNER_SOURCE = 8
# Moves with less than this share of the best priority wait, since it may uncover better ones.
_LEAST_PRIORITY = 1 / 8

# A set of rules that has the same order in every process.
_Rules = dict[Production, None]


class _Move(NamedTuple):
    """Takes an inner rule out of others.

    Attributes:
        inner: The rule to add.
        rests: What is left of each rule that it is taken out of.
        gain: The length that this saves, less what the inner rule pays.
        support: How many rules speak for it.
    """

    inner: Production
    rests: dict[Production, Production]
    gain: float
    support: int

    @property
    def priority(self) -> float:
        """Support counts most, so that ⟨red, RED⟩ comes before ⟨red and, RED⟩, which saves more."""
        return self.gain * self.support**2


@functools.lru_cache(maxsize=20_000)
def length(rule: Production) -> float:
    """Returns what a rule adds to the length of a grammar."""
    gaps = rule.gaps + sum(map(rule.target.count, GAP_NAMES[: rule.gaps]))
    return len(rule.source) + len(rule.target) - (1 - _GAP_LENGTH) * gaps


def compressed(rules: Iterable[Production], boundaries: Boundaries, work: Work) -> list[Production]:
    """Returns the grammar when no move shortens it, or as it is when the work runs out."""
    grammar = dict.fromkeys(rules)
    reduced: set[Production] = set()
    with contextlib.suppress(OutOfWorkError):
        while True:
            _reduce(grammar, reduced, work)
            reduced = set(grammar)
            if not (moves := _moves(grammar, boundaries, work)):
                break
            for inner, *_ in moves:
                holders = [rule for rule in grammar if inner.source in rule.source]
                move = _move(inner, holders, grammar, work)
                if move.priority >= _LEAST_PRIORITY * moves[0].priority:
                    for rule in move.rests:
                        del grammar[rule]
                    grammar |= dict.fromkeys([inner, *move.rests.values()])
    return list(grammar)


def _reduce(grammar: _Rules, reduced: set[Production], work: Work) -> None:
    """Takes known rules out of each rule. Those in `reduced` have been taken out of each other."""
    while new := [set(rule.source) - {GAP} for rule in grammar if rule not in reduced]:
        reduced = set(grammar)
        for rule in sorted(grammar, key=length):
            work.spend(1 + len(new) // 8)
            if any(map(set(rule.source).issuperset, new)):
                rest = _rest(rule, [other for other in grammar if other != rule], work)
                if rest != rule:
                    del grammar[rule]
                    grammar |= {rest: None} if rest else {}


def _rest(rule: Production, others: Sequence[Production], work: Work) -> Production | None:
    """Returns the rule less the others that are in it, or None if they derive it all."""
    if chart.derivations(others, rule, work):
        return None
    within = [other for other in others if other.source in rule.source]
    work.spend(len(others) // 4 + 8 * len(within))
    for inner in sorted(within, key=length, reverse=True):
        rest = splitting.without(rule, inner)
        if not (_only_drops_words(inner) and _is_ambiguous([rest], others)):
            rule = rest
    return rule


def _moves(grammar: _Rules, boundaries: Boundaries, work: Work) -> list[_Move]:
    """Returns the moves that gain, best first. Common words are tried before rare ones.

    A rule such as ⟨X and, X⟩ can drop any word, even one that decides the order of the tokens. So
    such a move comes only when there is no other, and must show that the words mean nothing.
    """
    holders, phrases = _holders(grammar, work), [rule for rule in grammar if not rule.gaps]
    moves: list[_Move] = []
    drops: list[_Move] = []
    most_support = 0
    for words in sorted(holders, key=lambda words: -len(holders[words])):
        if len(holders[words]) <= most_support / 2:
            break
        work.spend(len(phrases) // 16)
        # These are left in a rule only where they are said twice, and their tokens are in doubt.
        doubtful = [rule for rule in phrases if rule.source in words and rule.source != words]
        for inner in _likely_rules(words, holders[words], boundaries, work):
            if any(rule.target in inner.target for rule in doubtful):
                continue
            move = _move(inner, holders[words], grammar, work)
            if move.gain > 0 and not _only_drops_words(inner):
                moves.append(move)
                most_support = max(most_support, move.support)
            elif move.gain > 0 and _merges_rules(move, grammar):
                drops.append(move)
    return sorted(moves or drops, key=lambda move: -move.priority)


def _holders(grammar: _Rules, work: Work) -> dict[str, list[Production]]:
    """Returns the rules that have each run of words and gaps."""
    holders = collections.defaultdict(list)
    for rule in grammar:
        size = len(rule.source)
        runs = dict.fromkeys(
            rule.source[start:end]
            for start in range(size)
            for end in range(start + 1, min(start + _LONGEST_INNER_SOURCE, size) + 1)
        )
        work.spend(2 * len(runs))
        for words in runs:
            holders[words].append(rule)
    holders.pop(GAP, None)
    return holders


def _likely_rules(
    words: str, holders: Sequence[Production], boundaries: Boundaries, work: Work
) -> list[Production]:
    """Returns the longest of the meanings that most rules with these words allow."""
    votes = collections.Counter[Production]()
    for rule in evenly_spaced(holders, _VOTERS):
        votes.update(dict.fromkeys(splitting.inner_rules(rule, words, boundaries, work), 1))
    ranked = sorted(votes, key=lambda inner: (-votes[inner], -len(inner.target)))
    return ranked if len(holders) == 1 else ranked[:_MEANINGS]


def _move(inner: Production, holders: Sequence[Production], grammar: _Rules, work: Work) -> _Move:
    """`holders` are the rules that have the inner rule's source."""
    work.spend(10 + 6 * len(holders))
    rests = {rule: rest for rule in holders if (rest := splitting.without(rule, inner)) != rule}
    added = {rule for rule in (inner, *rests.values()) if rule not in grammar}
    saved = sum(map(length, rests)) - sum(map(length, added))
    if not inner.gaps:
        support = sum(inner.target in rule.target for rule in holders)
        return _Move(inner, rests, saved - _COUNTEREXAMPLE * (len(holders) - support), support)
    tokens = set(inner.target).difference(GAP_NAMES)
    counterexamples = sum(not tokens <= set(rule.target) for rule in holders)
    # It must save more than a word, since each rule with gaps gives questions more wrong parses.
    return _Move(inner, rests, saved - 1 - _COUNTEREXAMPLE * counterexamples, len(rests))


def _only_drops_words(rule: Production) -> bool:
    return rule.target == GAP_NAMES[0]


def _merges_rules(move: _Move, grammar: _Rules) -> bool:
    """Returns whether a move leaves fewer rules, and none that only its target tells apart."""
    rests = set(move.rests.values())
    return len(move.rests) > 1 + len(rests.difference(grammar)) and not _is_ambiguous(
        rests, grammar
    )


def _is_ambiguous(new: Collection[Production], grammar: Iterable[Production]) -> bool:
    """Returns whether a new rule has the source of another rule."""
    counts = collections.Counter(rule.source for rule in {*new, *grammar})
    return any(counts[rule.source] > 1 for rule in new)
