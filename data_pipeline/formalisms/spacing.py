"""Where a notation leaves out the space beside punctuation.

A style lists such places, with `_` for the neighbour. That of `f(a, b)` is "(_ _( _) _,".
Two marks together can be an exception: ")," closes their gap, and ")~," keeps it.
"""

import collections
import itertools
import re
from collections.abc import Collection, Iterable

_MARKS = frozenset(
    ["(", ")", "[", "]", ",", ";", ".", "=", "<", ">", "<=", ">=", "!=", "<>", "\\+"]
)


def mostly(votes: Iterable[object]) -> bool:
    """Returns whether more than half of the votes are true."""
    return sum(1 if vote else -1 for vote in votes) > 0


def learn(meanings: Iterable[str], token: re.Pattern[str], keywords: Collection[str] = ()) -> str:
    """Returns the style that most of the gaps in `meanings` follow."""
    votes: collections.Counter[str] = collections.Counter()
    between_marks: collections.Counter[tuple[str, str]] = collections.Counter()
    for meaning in meanings:
        for left, right in itertools.pairwise(token.finditer(meaning)):
            vote = 1 if left.end() == right.start() else -1
            if left[0] in _MARKS and right[0] in _MARKS:
                between_marks[left[0], right[0]] += vote
            elif left[0] in _MARKS or right[0] in _MARKS:
                votes.update(dict.fromkeys(_places(left[0], right[0], keywords), vote))
    closed = {place for place, vote in votes.items() if vote > 0}
    exceptions = [
        left + right if vote > 0 else f"{left}~{right}"
        for (left, right), vote in between_marks.items()
        if (vote > 0) == closed.isdisjoint(_places(left, right, keywords))
    ]
    return " ".join(sorted(closed) + sorted(exceptions))


def gap(left: str, right: str, style: str, keywords: Collection[str] = ()) -> str:
    """Returns the space, or nothing, that goes between two tokens."""
    places = set(style.split())
    if left in _MARKS and right in _MARKS and {left + right, f"{left}~{right}"} & places:
        return "" if left + right in places else " "
    return " " if places.isdisjoint(_places(left, right, keywords)) else ""


def _places(left: str, right: str, keywords: Collection[str]) -> list[str]:
    places = [f"{left}_"] if left in _MARKS else []
    # Only a call hugs its bracket: `max(x)`, but `IN (x)` and `= (x)`.
    is_call = left[-1:].isalnum() and left.upper() not in keywords
    if right in _MARKS and (right not in "([" or is_call):
        places.append(f"_{right}")
    return places
