"""Finds the times of a request. `clock` reads each, and the words around it give am or pm."""

import datetime
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from data_pipeline.text import Extent
from data_pipeline.values import clock, neighbours
from data_pipeline.values.forms import HOUR_RULES, TIME_WITH_OFFSET, hour_by_rule
from data_pipeline.values.neighbours import Setting
from data_pipeline.values.numerals import CARDINALS
from data_pipeline.values.scanning import FoldedRequest, lies_within

# The hours that each part of the day can speak for when it is said apart from them.
_PARTS_OF_DAY = {
    "morning": range(1, 12),
    "afternoon": (12, *range(1, 8)),
    "evening": range(4, 12),
    "night": (*range(6, 13), *range(1, 5)),
}
_PART_WORDS = {part + plural: part for part in _PARTS_OF_DAY for plural in ("", "s")}
_PART_WORDS |= {"tonight": "night", "tonite": "night"}
del _PART_WORDS["nights"]  # They are counted, as in "two nights from 3".
_LAST_WORDS = frozenset(
    {*CARDINALS, *_PARTS_OF_DAY, "tonight", "noon", "noontime", "midday", "midnight"}
    | {"am", "pm", "m", "clock", "oclock"}
)
_INNER_WORDS = frozenset(
    {"a", "p", "o", "oh", "in", "the", "at", "this", "half", "quarter", "past", "after", "to"}
    | {"till", "til", "before", "minute", "minutes", "min", "mins", ":", ".", "-", "'"}
)
_MOST_PIECES = 12
_HOUR_AND_COLON = re.compile(r"\d:$")  # The "00" of "25:00" is no time of its own.
_BEFORE_AN_HOUR = frozenset({"at", "@", "by", "around", "until", "till", "from", "before", "after"})
_HALF_WITHOUT_PAST = re.compile(r"^half (?!past)")
_HYPHEN = re.compile(r"(?<=[a-z])-(?=[a-z])")
_TWENTY_FOUR_HOURS = re.compile(r"0\d|\d+:\d\d:\d\d")
_RANGE = re.compile(r" ?[-–] ?| (?:to|till?|until|and|or) ")
_NEW_REQUEST = re.compile(
    r";|\b(?:then|also)\b|\band (?:please )?"
    r"(?:wake|set|remind|turn|switch|book|add|put|schedule|start|call|send|create|make)\b"
)


class SaidTime(NamedTuple):
    """A time of day in a request.

    Attributes:
        is_bare: Whether nothing tells the half of the day. The hour is then from 1 to 12.
        is_clear: Whether it is surely a time, which the 4 of "a table for 4" is not.
        is_overnight: Whether it falls after the midnight that ends its day: "tonight at 1".
    """

    span: Extent
    hour: int
    minute: int
    second: int
    is_bare: bool
    is_clear: bool
    is_overnight: bool

    def hour_by(self, rule: str) -> int:
        """Returns the hour of 24 under one of `forms.HOUR_RULES`."""
        return hour_by_rule(self.hour, rule) if self.is_bare else self.hour


def find(
    request: FoldedRequest, dates: Sequence[Extent], others: Sequence[Extent]
) -> list[SaidTime]:
    """Returns the times. None starts in one of `dates`, or lies inside one of `others`.

    >>> find(FoldedRequest(["tonight", " at", " 8"]), [], [])[0].hour
    20
    """
    times = [
        time
        for time in _longest_times(request, dates)
        if not any(lies_within(time.span, other) for other in others)
        and not request.preceding(time.span, _HOUR_AND_COLON)
    ]
    if not any(time.is_bare for time in times):
        return times
    taken = {position for time in times for position in range(*time.span)}
    parts = [
        position
        for position, word in enumerate(request.words)
        if word in _PART_WORDS and position not in taken and request.word(position - 1) != "good"
    ]
    times = [_with_part_of_day(request, time, parts) if time.is_bare else time for time in times]
    for i in reversed(range(len(times) - 1)):
        first, second = times[i], times[i + 1]
        if _RANGE.fullmatch(request.between(first.span, second.span)):
            times[i], times[i + 1] = _as_range(first, second)
    return times


def written(time: SaidTime, now: datetime.datetime | None) -> dict[str, str]:
    """Returns a time in each form that drops no part of it."""
    forms: dict[str, str] = {}
    offset = utc_offset(now)
    for rule in HOUR_RULES:
        forms.update(_written(time.hour_by(rule), time.minute, time.second, offset, rule))
    return forms


def utc_offset(moment: datetime.datetime | None) -> str:
    """Returns an offset as RFC 3339 writes it, such as "+05:30", or "Z" for no time zone."""
    offset = moment.utcoffset() if moment else None
    if offset is None:
        return "Z"
    minutes = int(offset.total_seconds() / 60)
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


@functools.lru_cache(maxsize=1 << 12)
def _written(hour: int, minute: int, second: int, offset: str, rule: str) -> Mapping[str, str]:
    forms = clock.Time(0, hour, minute, second, "time").written()
    forms[TIME_WITH_OFFSET] = f"{hour % 24:02}:{minute:02}:{second:02}{offset}"
    return {name + rule: value for name, value in forms.items()}


def _longest_times(request: FoldedRequest, dates: Sequence[Extent]) -> Iterator[SaidTime]:
    """Takes the longest time that starts at each piece, from left to right."""
    in_dates = {position for span in dates for position in range(*span)}
    end = 0
    for start, word in enumerate(request.words):
        if start < end or not clock.may_start(word):
            continue
        if start in in_dates and request.word(start - 1) != "at":
            continue
        times = (_time(request, (start, end)) for end in reversed(_ends(request, start)))
        if time := next(filter(None, times), None):
            end = time.span[1]
            yield time


def _ends(request: FoldedRequest, start: int) -> list[int]:
    """Returns where a time that starts here could end."""
    if request.words[start] == "a" and request.word(start + 1) != "quarter":
        return []
    ends = []
    for position, word in enumerate(request.words[start : start + _MOST_PIECES], start):
        closes_letters = word == "." and request.word(position - 1) == "m"
        if word.isdigit() or word in _LAST_WORDS or closes_letters:
            ends.append(position + 1)
        elif word not in _INNER_WORDS:
            break
    return ends


def _time(request: FoldedRequest, span: Extent) -> SaidTime | None:
    said = _HALF_WITHOUT_PAST.sub("half past ", _HYPHEN.sub(" ", request.words.said(span)))
    time = clock.reading(said)
    if not time:
        return None
    setting = Setting.of(request.words, *span)
    if not neighbours.is_time(setting):
        return None
    is_bare = time.form.startswith("perhaps") and not _TWENTY_FOUR_HOURS.match(said)
    is_number = said.replace(".", "").isdigit() or said in CARDINALS
    is_clear = (
        setting.before in _BEFORE_AN_HOUR if is_number else not neighbours.may_be_count(setting)
    )
    is_overnight = "night" in said and time.hour < 5
    return SaidTime(span, time.hour, time.minute, time.second, is_bare, is_clear, is_overnight)


def _with_part_of_day(request: FoldedRequest, time: SaidTime, parts: Sequence[int]) -> SaidTime:
    """Gives a bare time the half of the day that the nearest of `parts` says."""
    start, end = time.span
    for position in sorted(parts, key=lambda position: max(start - position, position - end + 1)):
        part = _PART_WORDS[request.words[position]]
        gap = request.between(*sorted([time.span, (position, position + 1)]))
        if time.hour in _PARTS_OF_DAY[part] and not _NEW_REQUEST.search(gap):
            [(hour, _)] = clock.hours(time.hour, part)
            if position == start - 1 and request.words[position] in _PARTS_OF_DAY:
                time = time._replace(span=(position, end), is_clear=True)  # "evening 5:30"
            return time._replace(
                hour=hour, is_bare=False, is_overnight=part == "night" and hour < 5
            )
    return time


def _as_range(first: SaidTime, second: SaidTime) -> tuple[SaidTime, SaidTime]:
    """Gives the bare end of a range the half of the day that keeps it short: "11 to 1 pm"."""
    if first.is_bare and not second.is_bare:
        hour = (second.hour - (second.hour - first.hour) % 12) % 24
        first = first._replace(hour=hour, is_bare=False)
    elif second.is_bare and not first.is_bare:
        hours_later = (second.hour - first.hour) % 12
        if not hours_later and second.minute <= first.minute:
            hours_later = 12
        second = second._replace(hour=(first.hour + hours_later) % 24, is_bare=False)
    is_clear = first.is_clear or second.is_clear
    return first._replace(is_clear=is_clear), second._replace(is_clear=is_clear)
