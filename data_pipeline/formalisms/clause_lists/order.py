"""Learns which clauses come before which, so that more of them than any pair has can be ordered."""

import collections
from collections.abc import Iterable

_FEWEST_SIGHTINGS = 5
# An order is fixed if it is seen this many times as often as its reverse.
_LEAST_ODDS = 20


def precedences(sightings: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """Returns each (earlier, later) that the sightings fix, directly or through others.

    One sighting is enough if the pairs that recur show that the language keeps to an order.

    >>> sorted(precedences([("FILTER", "SORT")] * 6 + [("SORT", "TOP")]))
    [('FILTER', 'SORT'), ('FILTER', 'TOP'), ('SORT', 'TOP')]
    """
    counts = collections.Counter((a, b) for a, b in sightings if a != b)
    one_way = {(a, b) for a, b in counts if counts[a, b] >= _LEAST_ODDS * counts[b, a]}
    common = {(a, b) for a, b in counts if counts[a, b] + counts[b, a] >= _FEWEST_SIGHTINGS}
    repeats = counts.total() - len({frozenset(pair) for pair in counts})
    reversals = sum(min(counts[a, b], counts[b, a]) for a, b in counts if a < b)
    is_strict = repeats >= max(_FEWEST_SIGHTINGS, _LEAST_ODDS * reversals)
    later = collections.defaultdict(set)
    for a, b in one_way if is_strict else one_way & common:
        later[a].add(b)
    for middle in list(later):
        for followers in later.values():
            if middle in followers:
                followers |= later[middle]
    return {(a, b) for a in later for b in later[a] if a not in later.get(b, ())}
