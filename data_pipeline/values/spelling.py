"""Tells other ways to write an English word, such as a typo or a plural, from other words."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from data_pipeline.values.numerals import CARDINALS, ORDINALS, numerals

DETERMINERS = frozenset({"the", "a", "an", "my", "our", "your"})

_PLACING_WORDS = frozenset({"in", "on", "at", "of", "by"})
_DOUBLED_LETTER = re.compile(r"(.)\1")
# A word of this length may have two typos.
_LONG_WORD = 9


def most_typos(word: str) -> int:
    """Returns the edit distance beyond which `is_typo` never holds."""
    return 2 if len(word) >= _LONG_WORD else 1


def is_typo(said: str, listed: str, *, is_alone: bool) -> bool:
    """Returns whether one lower-case word is likelier a slip for another than a word of its own.

    Words that differ in their first or last letter are mostly different words, as are short ones.
    A word that `is_alone` has no neighbour to confirm it, so it must be a letter longer.

    >>> is_typo("kitchn", "kitchen", is_alone=True), is_typo("maria", "marie", is_alone=False)
    (True, False)
    """
    shorter, longer = sorted((said, listed), key=len)
    if said[0] != listed[0] or len(longer) < 4 or not (said + listed).isalpha():
        return False
    distance = OSA.distance(said, listed)
    if distance != 1:
        return distance == 2 and len(shorter) >= _LONG_WORD and said[-2:] == listed[-2:]
    is_doubling = _DOUBLED_LETTER.sub(r"\1", said) == _DOUBLED_LETTER.sub(r"\1", listed)
    if is_doubling or sorted(said) == sorted(listed):
        return True
    if said[-1] == listed[-1]:
        return len(longer) >= (6 if is_alone else 5)
    # A last letter may be lost, unless it makes another name: "Daniela", "Roberts", "Julian".
    is_cut_short = said == listed[:-1] and listed[-1] not in "aeiouys"
    return is_cut_short and len(listed) >= (7 if is_alone else 5)


def other_numbers(word: str) -> Iterator[str]:
    """Yields what may be the plural or the singular of a lower-case word.

    >>> "battery" in other_numbers("batteries")
    True
    """
    if len(word) < 3 or not word.isalpha():
        return
    yield word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    if word.endswith("y"):
        yield word[:-1] + "ies"
    if word.endswith("ies"):
        yield word[:-3] + "y"
    if word.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
        yield word[:-2]
    if word.endswith("s") and not word.endswith("ss") and len(word) > 3:
        yield word[:-1]


def other_numerals(words: Sequence[str], start: int) -> Iterator[tuple[int, str]]:
    """Yields (end, spelling) for a number in words as digits, and for one in digits as a word.

    >>> list(other_numerals(["room", "twenty", "one"], 1)), list(other_numerals(["2"], 0))
    ([(3, '21')], [(1, 'two')])
    """
    if words[start].isdigit():
        yield from ((start + 1, word) for word, n in CARDINALS.items() if str(n) == words[start])
    elif words[start] in CARDINALS:
        end, value = [*numerals(words, start)][-1]
        if words[end - 1] not in ORDINALS:
            yield end, str(value)


def as_a_name(words: Sequence[str]) -> list[str]:
    """Returns a description in the order of a name, without its determiners or a final 's.

    >>> as_a_name(["the", "light", "in", "my", "kitchen"])
    ['kitchen', 'light']
    """
    words = [word for word in words[:-1] if word not in DETERMINERS] + list(words[-1:])
    if words[-1:] == ["s"] or (len(words) == 1 and words[0] in DETERMINERS | _PLACING_WORDS):
        words = words[:-1]
    for position, word in enumerate(words[1:-1], start=1):
        if word in _PLACING_WORDS:
            return words[position + 1 :] + words[:position]
    return words
