"""Finds the values that read alike in every corpus: plain English numbers, and times of day.

`Reader` finds those that depend on a corpus's language and habits, such as "1.200" and "3/4/31".
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from data_pipeline.text import Extent, Words
from data_pipeline.values import clock
from data_pipeline.values.neighbours import Setting, is_time, may_be_count
from data_pipeline.values.numerals import ORDINALS, numerals

_DIGITS = re.compile(r"(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)(st|nd|rd|th)?")
_CURRENCY_SIGNS = {"$", "€", "£", "¥"}
_CURRENCY_WORDS = {"dollar", "dollars", "euro", "euros"}


class PlainValue(NamedTuple):
    """A number or a time that some words say.

    Attributes:
        span: The positions of the words.
        value: The value, written in `form`.
        form: "number", or one of `clock.FORMS`.
        wording: How it was said, such as "digits", "ordinal" or "money".
    """

    span: Extent
    value: str
    form: str
    wording: str


def find(words: Words) -> Iterator[PlainValue]:
    """Yields every number and time, from left to right. They may overlap.

    >>> next(find(Words.of("under forty euros")))
    PlainValue(span=(1, 3), value='40', form='number', wording='money')
    """
    lowered = _lowered(words)
    for start, word in enumerate(lowered):
        yield from _numbers(lowered, start)
        if clock.may_start(word):
            yield from _times(words, lowered, start)


def times(words: Words) -> Iterator[PlainValue]:
    """Yields only the times of `find`."""
    lowered = _lowered(words)
    for start, word in enumerate(lowered):
        if clock.may_start(word):
            yield from _times(words, lowered, start)


def _lowered(words: Words) -> list[str]:
    return [word.lower().replace("’", "'") for word in words]


def _times(words: Words, lowered: Sequence[str], start: int) -> Iterator[PlainValue]:
    settings = {time: Setting.of(words, start, time.end) for time in clock.times(lowered, start)}
    times = [time for time in settings if is_time(settings[time])]
    # A longer match would outweigh the count in "for 7 tonight", so both get the number alone.
    counts = [time._replace(end=start + 1) for time in times if may_be_count(settings[time])]
    for time in counts or times:
        for form, value in time.written().items():
            yield PlainValue((start, time.end), value, form, time.form)


def _numbers(words: Sequence[str], start: int) -> Iterator[PlainValue]:
    if digits := _DIGITS.fullmatch(words[start]):
        numbers = [(start + 1, digits[1].replace(",", ""), "ordinal" if digits[2] else "digits")]
    else:
        numbers = [
            (end, str(value), "ordinal" if words[end - 1] in ORDINALS else "cardinal")
            for end, value in numerals(words, start)
        ]
    for end, value, wording in numbers:
        if start and words[start - 1] in _CURRENCY_SIGNS:
            yield PlainValue((start - 1, end), value, "number", "money")
        elif end < len(words) and words[end] in _CURRENCY_WORDS:
            yield PlainValue((start, end + 1), value, "number", "money")
        else:
            yield PlainValue((start, end), value, "number", wording)
