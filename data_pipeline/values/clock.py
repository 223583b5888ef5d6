"""Reads times of day, which people say in more ways than dateparser knows: "five thirty"."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from data_pipeline.text import tokenize
from data_pipeline.values.numerals import CARDINALS, ORDINALS, numerals

_CLOCK = re.compile(
    r"(?P<hour>\d{1,2}?)(?:[:.]?(?P<minute>\d\d)(?::(?P<second>[0-5]\d))?)?(?:(?P<half>[ap])\.?m)?"
)
_MINUTES = re.compile(r"(?P<minute>[0-5]\d)(?:(?P<half>[ap])\.?m)?")
_CLOCK_SUFFIX = re.compile(
    r"(?:o'?clock\b ?)?(?:(?P<letter>[ap])\.?m\.?|(?:in the|at|this) (?P<part>morning|afternoon|"
    r"evening|night)|to(?P<tonight>night)|(?P<named>noon|midday|midnight))?"
)
_NAMED_HOURS = {"noon": 12, "noontime": 12, "midday": 12, "midnight": 0}
_FRACTIONS = {"half": 30, "quarter": 15}
_DIRECTIONS = {"past": 1, "after": 1, "to": -1, "till": -1, "til": -1, "before": -1}
_MINUTE_WORDS = {"minute", "minutes", "min", "mins"}
# Other numbers of minutes need the word: "seven minutes to six".
_ROUND_MINUTES = {5, 10, 20, 25}
_FIRST_WORDS = {*CARDINALS, *_NAMED_HOURS, *_FRACTIONS, "a"}

_WITH_SECONDS = "time 09:30:00"
FORMS: dict[str, Callable[[int, int], str]] = {
    "time 930": lambda hour, minute: str(100 * hour + minute),
    "time 0930": "{:02}{:02}".format,
    "time 09:30": "{:02}:{:02}".format,
    "time 9:30": "{}:{:02}".format,
    _WITH_SECONDS: "{:02}:{:02}:00".format,
    "time 9:30 AM": lambda hour, minute: f"{hour % 12 or 12}:{minute:02} {'AP'[hour % 24 > 11]}M",
}


class Time(NamedTuple):
    """One reading of the words up to `end`.

    Attributes:
        form: How sure the half of the day is: "time", "24-hour time", "perhaps am" or "perhaps pm".
    """

    end: int
    hour: int
    minute: int
    second: int
    form: str

    def written(self) -> dict[str, str]:
        """Returns the time in each of the `FORMS` that drops no part of it."""
        if self.second:
            return {_WITH_SECONDS: f"{self.hour:02}:{self.minute:02}:{self.second:02}"}
        return {name: write(self.hour, self.minute) for name, write in FORMS.items()}


class _Face(NamedTuple):
    """The numbers of a time. `half` is the "a" or "p" that is attached to them, as in "530pm"."""

    end: int
    hour: int
    minute: int = 0
    second: int = 0
    half: str = ""


@functools.lru_cache(maxsize=1 << 16)
def forms(text: str) -> Mapping[str, str]:
    """Returns a time in each form. Where the half of the day is not said, its hour is kept."""
    time = reading(text)
    return time.written() if time else {}


@functools.lru_cache(maxsize=1 << 12)
def reading(text: str) -> Time | None:
    """Returns the time that a whole text says. Without a half of the day, its hour is kept."""
    words = tokenize(text.lower().replace("’", "'"))
    readings = [time for time in times(words, 0) if time.end == len(words)] if words else []
    return min(readings, key=lambda time: not 1 <= time.hour <= 12, default=None)


def may_start(word: str) -> bool:
    """Returns whether a time can start with this lower-case word."""
    return word[:1].isdigit() or word in _FIRST_WORDS


def times(words: Sequence[str], start: int) -> Iterator[Time]:
    """Yields each time that starts here, twice where the half of the day is not said."""
    yield from _plain_times(words, start)
    for end, offset in _offsets(words, start):
        for time in _plain_times(words, end):
            if not (time.minute or time.second or time.form == "24-hour time"):
                hour, minute = divmod((60 * time.hour + offset) % (24 * 60), 60)
                yield time._replace(hour=hour, minute=minute)


def _plain_times(words: Sequence[str], start: int) -> Iterator[Time]:
    if (named := _NAMED_HOURS.get(_word(words, start))) is not None:
        yield Time(start + 1, named, 0, 0, "time")
    for face in _faces(words, start):
        if face.hour > 24 or face.minute > 59:
            continue
        for end in range(face.end, min(face.end + 4, len(words)) + 1):
            if suffix := _CLOCK_SUFFIX.fullmatch(" ".join(words[face.end : end])):
                half = face.half or next(filter(None, suffix.groups()), "")
                for hour, form in hours(face.hour, half):
                    yield Time(end, hour, face.minute, face.second, form)


def hours(hour: int, half: str) -> list[tuple[int, str]]:
    """Returns the hours of 24 that an hour may be, given what is said of the half of the day."""
    if half == "midnight":
        return [(0, "time")] if hour in (0, 12, 24) else []
    if not 1 <= hour <= 12:
        return [(hour, "24-hour time")]
    if not half:
        return [(hour % 12, "perhaps am"), (hour % 12 + 12, "perhaps pm")]
    is_early = half in ("a", "morning") or (half == "night" and hour % 12 < 5)
    return [(hour % 12 + (0 if is_early else 12), "time")]


def _faces(words: Sequence[str], start: int) -> Iterator[_Face]:
    """Yields the readings of "530pm", "5:30:00", "5 30", "five thirty" or "five oh five"."""
    if clock := _CLOCK.fullmatch(_word(words, start).rstrip(".")):
        hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
        yield _Face(start + 1, hour, minute, second, clock["half"] or "")
        minutes = _MINUTES.fullmatch(_word(words, start + 1).rstrip("."))
        if minutes and clock["hour"] == words[start]:
            yield _Face(start + 2, hour, int(minutes["minute"]), half=minutes["half"] or "")
    for end, hour in _cardinals(words, start):
        if 1 <= hour <= 12:
            yield _Face(end, hour)
            yield from (_Face(last, hour, m) for last, m in _cardinals(words, end) if m >= 10)
            if _word(words, end) == "oh":
                digits = _cardinals(words, end + 1)
                yield from (_Face(last, hour, m) for last, m in digits if m < 10)


def _offsets(words: Sequence[str], start: int) -> Iterator[tuple[int, int]]:
    """Yields (end, signed minutes) for "half past", "a quarter to" or "ten minutes past"."""
    lengths = []
    position = start + 1 if words[start] == "a" else start
    if fraction := _FRACTIONS.get(_word(words, position)):
        lengths.append((position + 1, fraction))
    is_short_number = words[start].isdecimal() and len(words[start]) <= 2
    numbers = [(start + 1, int(words[start]))] if is_short_number else _cardinals(words, start)
    for end, minutes in numbers:
        if _word(words, end) in _MINUTE_WORDS and 0 < minutes < 60:
            lengths.append((end + 1, minutes))
        elif minutes in _ROUND_MINUTES:
            lengths.append((end, minutes))
    for end, minutes in lengths:
        position = end + 1 if _word(words, end) == "-" else end
        direction = _word(words, position)
        if direction in _DIRECTIONS and (words[end - 1] != "half" or direction == "past"):
            yield position + 1, _DIRECTIONS[direction] * minutes


def _cardinals(words: Sequence[str], start: int) -> Iterator[tuple[int, int]]:
    return ((end, n) for end, n in numerals(words, start) if words[end - 1] not in ORDINALS)


def _word(words: Sequence[str], position: int) -> str:
    return words[position] if position < len(words) else ""
