"""Splits a rule into an inner rule and the outer rule that has a gap for it."""

import functools
from collections.abc import Iterator

from semtag_jax.families.grammar.boundaries import Boundaries
from semtag_jax.families.grammar.rules import GAP, GAP_NAMES, Production
from semtag_jax.families.grammar.work import Work

_NEW_GAP = "*"


def outer(rule: Production, start: int, end: int, piece: str) -> Production | None:
    """Returns the rule with one gap for some of its words, and for each copy of their tokens.

    There is none if words without a gap are said twice, since either place could own the tokens.

    >>> outer(Production("wta_", "WW0"), 0, 1, "W")
    Production(source='_ta_', target='001')
    """
    words = rule.source[start:end]
    first, count = rule.source.count(GAP, 0, start), words.count(GAP)
    source, target = (
        rule.source[:start] + GAP + rule.source[end:],
        rule.target.replace(piece, _NEW_GAP),
    )
    if source == GAP or source.count(GAP) > len(GAP_NAMES) or _NEW_GAP not in target:
        return None
    if not count and rule.source.find(words) != rule.source.rfind(words):
        return None
    if any(name in target for name in GAP_NAMES[first : first + count]):
        return None
    return Production(source, target.translate(_closing_up(first, count)))


def without(rule: Production, inner: Production) -> Production:
    """Returns the rule with a gap in each place that `inner` can be taken out of."""
    start = rule.source.find(inner.source)
    while start >= 0:
        piece = _renamed(inner.target, rule.source.count(GAP, 0, start))
        if piece in rule.target and (rest := outer(rule, start, start + len(inner.source), piece)):
            return without(rest, inner)
        start = rule.source.find(inner.source, start + 1)
    return rule


def inner_rules(
    rule: Production, words: str, boundaries: Boundaries, work: Work
) -> Iterator[Production]:
    """Yields what some words of a rule could mean: balanced runs of tokens with just their gaps."""
    start = rule.source.find(words)
    while start >= 0:
        first = rule.source.count(GAP, 0, start)
        own = GAP_NAMES[first : first + words.count(GAP)]
        # The first copy of the inner rule's tokens holds the first mention of any of its gaps.
        latest = min(map(rule.target.index, own), default=len(rule.target) - 1)
        for left in range(latest + 1):
            if rule.target[left] in boundaries.never_first:
                continue
            depth, unseen, right = 0, set(own), left
            for right, token in enumerate(rule.target[left:], left + 1):
                depth += boundaries.nesting.get(token, 0)
                is_outside = depth < 0 or (depth == 0 and token in boundaries.separators)
                if is_outside or (token in GAP_NAMES and token not in own):
                    break
                unseen.discard(token)
                if not (depth or unseen) and token not in boundaries.never_last:
                    piece = rule.target[left:right]
                    work.spend(2)
                    if not (own or boundaries.operators.issuperset(piece)):
                        yield Production(words, piece)
                    elif own and outer(rule, start, start + len(words), piece):
                        yield Production(words, _renamed(piece, -first))
            work.spend(1 + (right - left) // 3)
        start = rule.source.find(words, start + 1)


def _renamed(target: str, shift: int) -> str:
    return target.translate(_shifting(shift)) if shift else target


@functools.cache
def _shifting(shift: int) -> dict[int, int]:
    return {ord(name): ord(name) + shift for name in GAP_NAMES}


@functools.cache
def _closing_up(first: int, count: int) -> dict[int, int]:
    """Returns the table that renames the gaps, once a new one replaces `count` from `first` on."""
    later = {ord(name): ord(name) + 1 - count for name in GAP_NAMES[first + count :]}
    return later | {ord(_NEW_GAP): ord(GAP_NAMES[first])}
