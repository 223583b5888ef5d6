"""The day that a phrase names, the arithmetic of the calendar, and the forms of a day."""

import calendar
import datetime
import functools
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from data_pipeline.text import Extent
from data_pipeline.values import dates
from data_pipeline.values.forms import DAYS_AHEAD, FUTURE, PAST

# Which way time runs for each of `forms.DIRECTIONS`.
STEPS = {FUTURE: 1, PAST: -1}
_PATTERNS = (*dates.DAY_PATTERNS, "%Y-%m-%d 23:59:59")
_YEARLESS_PATTERNS = ("%m-%d", "%m/%d", "%d/%m")
_TEMPLATES = {
    f"date:{pattern}": pattern.replace("%Y", "{0}").replace("%m", "{1}").replace("%d", "{2}")
    for pattern in (*_PATTERNS, *_YEARLESS_PATTERNS)
}


class NamedDay(NamedTuple):
    """A phrase for a day. One that names no valid day has no dates, and still hides its parts.

    Attributes:
        dates: The day by each of `forms.DIRECTIONS`.
        stated: The forms that `Reader` gives the phrase, which need no `now`.
    """

    span: Extent
    dates: Mapping[str, datetime.date]
    stated: Mapping[str, str] = {}


def each_way(day: Callable[[int], datetime.date | None]) -> dict[str, datetime.date]:
    """Returns a day for each direction, given it as a function of 1 (the future) or -1 (the past).

    A direction is left out if its day does not exist, or lies beyond the calendar.
    """
    days = {}
    for direction, step in STEPS.items():
        try:
            if date := day(step):
                days[direction] = date
        except (OverflowError, ValueError):
            continue
    return days


def shifted(day: datetime.date, *, months: int = 0, days: int = 0) -> datetime.date:
    """Returns a later or earlier day. A month after January 31 is the last day of February."""
    if months:
        year, month = divmod(12 * day.year + day.month - 1 + months, 12)
        last = last_of_month(datetime.date(year, month + 1, 1))
        day = last.replace(day=min(day.day, last.day))
    return day + datetime.timedelta(days)


def last_of_month(day: datetime.date) -> datetime.date:
    """Returns the last day of a day's month."""
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def nearest_weekday(start: datetime.date, weekday: int, step: int) -> datetime.date:
    """Returns the first such weekday from `start` on, forwards or backwards. Monday is 0.

    >>> nearest_weekday(datetime.date(2031, 4, 9), 0, -1)
    datetime.date(2031, 4, 7)
    """
    return shifted(start, days=step * (step * (weekday - start.weekday()) % 7))


def occurrences(
    today: datetime.date, step: int, day: int, month: int | None = None
) -> Iterable[datetime.date]:
    """Yields the dates with this day, and this month if one is given, from today on or back."""
    first = today.replace(month=month or today.month, day=1)
    for count in range(9):  # Two leap days may be eight years apart.
        start = shifted(first, months=step * count * (12 if month else 1))
        if 1 <= day <= last_of_month(start).day:
            date = start.replace(day=day)
            if step * (date - today).days >= 0:
                yield date


def written(day: NamedDay, today: datetime.date | None) -> dict[str, str]:
    """Returns a day in each form. A year that was said is never dropped."""
    forms: dict[str, str] = {}
    has_year = "date:%Y-%m-%d" in day.stated
    for direction in STEPS:
        if date := day.dates.get(direction):
            forms.update(_written(date, direction, has_year))
            if today:
                forms[DAYS_AHEAD + direction] = str((date - today).days)
        else:
            forms.update({name + direction: value for name, value in day.stated.items()})
    return forms


@functools.lru_cache(maxsize=1 << 12)
def _written(date: datetime.date, direction: str, has_year: bool) -> Mapping[str, str]:
    parts = date.isoformat().split("-")
    return {
        name + direction: template.format(*parts)
        for name, template in _TEMPLATES.items()
        if "%Y" in name or not has_year
    }
