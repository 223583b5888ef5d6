"""Learns where the fixed tokens of a head or a clause end, and where its value starts."""

import collections
from collections.abc import Iterator, Sequence

from data_pipeline.formalisms.clause_lists.keywords import SaidTokens, TokenRun, is_number_or_string

# A role goes on if it seems to in this share of its clauses. An utterance may say it by chance.
_LEAST_GOING_ON = 1 / 3
_FEWEST_VALUES = 5
# The least share of a head's values that are said, and the least share that are distinct.
_LEAST_SAID, _LEAST_DISTINCT = 0.8, 0.25


def split(clauses: Sequence[SaidTokens], length: int = 1) -> Iterator[tuple[TokenRun, SaidTokens]]:
    """Yields the role and the value of each clause. A role has at least `length` tokens.

    `FILTER start gt next monday` has the value `next monday`, which the utterance says. The last
    token of `FILTER status eq open` is a value too, although no word may spell it.
    """
    for role, group in _by_prefix(clauses, length).items():
        longer = [clause for clause in group if len(clause.tokens) > length + 1]
        continuations = {
            prefix: len({clause.tokens for clause in alike})
            for prefix, alike in _by_prefix(longer, length + 1).items()
        }
        votes = sum(_goes_on(c, length, continuations[c.tokens[: length + 1]]) for c in longer)
        if votes >= _LEAST_GOING_ON * len(group):
            yield from split(longer, length + 1)
            group = [clause for clause in group if len(clause.tokens) <= length + 1]
        for clause in group:
            yield role, clause._replace(tokens=clause.tokens[length:])


def split_heads(
    heads: Sequence[SaidTokens], length: int = 1
) -> Iterator[tuple[TokenRun, SaidTokens]]:
    """Yields the label and the value of each head. A label has at least `length` tokens.

    Most heads are all label, as `GET event` is. What follows `PLAY` is a value if the utterances
    say it and it is often new.
    """
    for label, group in _by_prefix(heads, length).items():
        values = [head._replace(tokens=head.tokens[length:]) for head in group]
        filled = [value for value in values if value.tokens]
        distinct = len({value.tokens[0] for value in filled})
        said = sum(map(is_said, filled))
        is_open = distinct >= max(_FEWEST_VALUES, _LEAST_DISTINCT * len(filled))
        if is_open and said >= _LEAST_SAID * len(filled):
            yield from ((label, value) for value in values)
        else:
            yield from ((label, value) for value in values if not value.tokens)
            yield from split_heads([h for h in group if len(h.tokens) > length], length + 1)


def is_said(value: SaidTokens) -> bool:
    """Returns whether the utterance spells a value, or it is numbers, which have many spellings."""
    return value.says(value.tokens) or all(map(is_number_or_string, value.tokens))


def _goes_on(clause: SaidTokens, at: int, continuations: int) -> bool:
    """Returns whether a token is fixed: it is no part of what is said, and a choice follows it."""
    rest = clause.tokens[at:]
    if is_number_or_string(rest[0]) or clause.says(rest):
        return False
    return continuations > 1 or is_said(clause._replace(tokens=rest[-1:]))


def _by_prefix(parts: Sequence[SaidTokens], length: int) -> dict[TokenRun, list[SaidTokens]]:
    groups = collections.defaultdict(list)
    for part in parts:
        groups[part.tokens[:length]].append(part)
    return groups
