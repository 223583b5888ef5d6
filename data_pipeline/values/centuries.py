"""Gives a year of two digits its century, by a window of a hundred years."""

import collections
import re
from collections.abc import Iterable

# The window of POSIX, for pairs that have no dates.
FIRST_YEAR = 1969

_YEAR_OF_A_DATE = re.compile(
    r"""(?<![\d.])(?:
        ([12]\d{3}) (?:[-/](?:0[1-9]|1[0-2]))                            # 1984-01, 1984/01/15
      | ((?:19|20)\d\d) (?:0[1-9]|1[0-2]) (?:[0-2]\d|3[01])              # 19840115
      | (?:\d\d[-.]\d\d[-.]|\d\d/) ([12]\d{3})                           # 15.01.1984, 01/15/1984
    )(?!\d)""",
    re.VERBOSE,
)


def full_year(last_digits: int, first_year: int) -> int:
    """Returns the year with these last digits among the hundred from `first_year` on.

    >>> full_year(62, 1928), full_year(5, 1928)
    (1962, 2005)
    """
    return first_year + (last_digits - first_year) % 100


def learn_first_year(pairs: Iterable[tuple[str, str]]) -> int:
    """Returns the start of the window that is centred on the most years of the meanings' dates.

    The years that an utterance does not spell out count first, since the window is for them.
    """
    years: collections.Counter[int] = collections.Counter()
    shortened: collections.Counter[int] = collections.Counter()
    for utterance, meaning in pairs:
        for year in map("".join, _YEAR_OF_A_DATE.findall(meaning)):
            years[int(year)] += 1
            shortened[int(year)] += year not in utterance and year[2:] in utterance
    if not years:
        return FIRST_YEAR

    def held(first_year: int) -> tuple[int, int]:
        window = range(first_year, first_year + 100)
        return sum(shortened[year] for year in window), sum(years[year] for year in window)

    counts = {first: held(first) for first in range(min(years) - 99, max(years) + 1)}
    most = max(counts.values())
    best = [first for first, count in counts.items() if count == most]
    return best[len(best) // 2]
