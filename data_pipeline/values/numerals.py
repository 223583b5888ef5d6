"""Reads numbers written in English words."""

from collections.abc import Iterator, Sequence

_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy
    eighty ninety hundred thousand million billion"""
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth
    thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth hundredth thousandth
    millionth billionth"""
_VALUES = (*range(20), *range(20, 101, 10), 10**3, 10**6, 10**9)

CARDINALS = dict(zip(_CARDINALS.split(), _VALUES, strict=True))
ORDINALS = dict(zip(_ORDINALS.split(), _VALUES, strict=True))


def numerals(words: Sequence[str], start: int) -> Iterator[tuple[int, int]]:
    """Yields (end, value) for each run of lower-case words from `start` that is a number.

    >>> list(numerals(["two", "hundred", "and", "first"], 0))
    [(1, 2), (2, 200), (4, 201)]
    """
    total = group = 0
    room = 100  # A word that adds to the group must be less than this.
    for position in range(start, len(words)):
        word = words[position]
        if position > start and (word == "-" or (word == "and" and room == 100)):
            continue
        value = CARDINALS.get(word, ORDINALS.get(word))
        if value is None:
            return
        if value < room:
            group, room = group + value, 10 if value >= 20 else 0
        elif value == 100 and group < 100:
            group, room = (group or 1) * 100, 100
        elif value > 100 and (group or not total):
            total, group, room = total + (group or 1) * value, 0, 100
        elif value >= 10 and group in (19, 20) and not total:  # A year: nineteen ninety.
            group, room = group * 100 + value, 10 if value >= 20 else 0
        else:
            return
        yield position + 1, total + group
        if word in ORDINALS:
            return
