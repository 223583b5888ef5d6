"""Gives both ends of a range the month that only one of them names: "March 3 to 7"."""

import re
from collections.abc import Iterator

from data_pipeline.values import days
from data_pipeline.values.calendar_dates import MONTH, ORDINAL_DAY, day_number
from data_pipeline.values.days import NamedDay
from data_pipeline.values.neighbours import Setting
from data_pipeline.values.scanning import FoldedRequest

_DAY = rf"(?P<said>(?:the )?(?P<day>{ORDINAL_DAY}|[0-3]?\d))"
_JOINER = r"(?: ?[-–] ?| (?:to|till?|until|through|thru|and) )"
_START = re.compile(rf"(?<![\w:./-])(?<!\bat ){_DAY}{_JOINER}$")
_END = re.compile(rf"{_JOINER}{_DAY}\b(?![:.]\d| ?[ap]\.?m\b| o'?clock|(?: of)? {MONTH}\b)")


def other_ends(request: FoldedRequest, named_day: NamedDay) -> Iterator[NamedDay]:
    """Yields an earlier day of the same month that is said before a date, or a later one after it.

    >>> import datetime
    >>> third = NamedDay((0, 2), {"": datetime.date(2031, 3, 3)})
    >>> next(other_ends(FoldedRequest(["March", " 3", "-", "7"]), third)).dates
    {'': datetime.date(2031, 3, 7)}
    """
    if not named_day.dates:
        return
    known = next(iter(named_day.dates.values())).day
    start = request.preceding(named_day.span, _START)
    if start and day_number(start["day"]) < known:
        yield from _in_same_month(request, start, named_day)
    end = request.following(named_day.span, _END)
    if end and day_number(end["day"]) > known:
        yield from _in_same_month(request, end, named_day)


def _in_same_month(
    request: FoldedRequest, end: re.Match[str], named_day: NamedDay
) -> Iterator[NamedDay]:
    span, day = request.span(*end.span("said")), day_number(end["day"])
    if not span or re.fullmatch(MONTH, request.word(span[0] - 1)):
        return
    is_bare = end["said"].isdigit() and span > named_day.span
    if is_bare and not Setting.of(request.words, *span).ends_a_phrase:  # "May 3 and 4 guests"
        return
    dates = {
        direction: date.replace(day=day)
        for direction, date in named_day.dates.items()
        if 1 <= day <= days.last_of_month(date).day
    }
    yield NamedDay(span, dates)
