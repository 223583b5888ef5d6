"""Finds the stretches of days that a question names, such as "in August 2031" or "last month".

How ambiguous phrases are read:

    in March, Q1, March 3     The latest one that has begun.
    last week, this year      By the calendar. Weeks start on Monday.
    last weekend              The latest Saturday and Sunday that are over.
    the past 7 days           Seven days, of which today is the last. So is "the past week".
    the next 7 days           Seven days, of which today is the first.
    year to date              From January 1 to today.
    from March to May 2031    An end without a year takes that of the other end.
    March and May 2031        So does a month or a quarter in a list.
    between 2032 and 2031     The earlier end comes first, in whichever order they are said.

Without `now`, a phrase that depends on it gives nothing.
"""

import contextlib
import datetime
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from data_pipeline.text import Extent
from data_pipeline.values import Reader, amounts, dates, days, mentions
from data_pipeline.values.calendar_dates import MONTH
from data_pipeline.values.numerals import CARDINALS
from data_pipeline.values.scanning import FoldedRequest, any_of, overlap

_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_SHIFTS = {"this": 0, "current": 0, "next": 1, "coming": 1, "last": -1, "previous": -1, "prior": -1}
_NTH = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_YEAR = r"(?:19|20)\d\d"
_OF_YEAR = rf"(?:,? (?:of |in )?(?:(?P<year>{_YEAR})|(?P<which>this|last|next) year))?"
_NUMERAL = any_of(CARDINALS)

_NAMED_MONTH = re.compile(rf"\b(?:(?P<last>last) |this )?(?P<month>{MONTH}){_OF_YEAR}\b")
_NUMBERED_MONTH = re.compile(rf"(?<![\d/-])(?P<year>{_YEAR})-(?P<month>0[1-9]|1[0-2])(?![\d-])")
_PART_OF_YEAR = re.compile(
    rf"\b(?:(?P<early_year>{_YEAR})[ -])?(?:(?P<code>q[1-4]|h[12])"
    rf"|(?:the )?(?P<nth>{any_of(_NTH)}) (?P<unit>quarter|half)){_OF_YEAR}\b"
)
_WHOLE_YEAR = re.compile(rf"(?<![\d.,/$€£#])(?:the year )?(?P<year>{_YEAR})(?![\d/]|[.,]\d)")
_BY_CALENDAR = re.compile(
    rf"\b(?:the )?(?P<which>{any_of(_SHIFTS)}) (?:calendar )?(?P<unit>week|month|quarter|year)\b"
)
_LAST_WEEKEND = re.compile(r"\b(?:the )?(?:last|past|previous) weekend\b")
_TO_DATE = re.compile(r"\b(?:(?:this )?(?P<unit>month|quarter|year)[ -]to[ -]date|ytd)\b")
_ROLLING = re.compile(
    rf"\b(?:the )?(?:(?P<way>past|last|previous|next|coming) "
    rf"(?P<count>\d{{1,4}}|{_NUMERAL}(?:[ -]{_NUMERAL})?)|past) "
    r"(?P<unit>day|week|fortnight|month|quarter|year)s?\b"
)
_AGE = re.compile(
    rf"(?:(?P<than>(?<=older than )|(?<=younger than ))|\b)(?P<count>\d{{1,3}}|{_NUMERAL})\b"
    r"(?![.,]\d)(?: (?P<unit>day|week|month|year)s?\b)?(?=(?P<old> old\b| or (?:old|young)er\b)?)"
)
_RANGE_JOINER = re.compile(r" ?[-–] ?| (?:up )?(?:to|till?|until|through|thru) ")
_LIST_JOINER = re.compile(r", |,? (?:and|or) ")
# A month without its year may be a verb or a name, unless one of these is beside it.
_BESIDE_A_MONTH = frozenset(
    "in during for of from since until till through to before after between and or by".split()  # noqa: SIM905
)


class Period(NamedTuple):
    """Some days in a row.

    Attributes:
        span: The positions of the `text.pieces` that say it.
        first: Its first day.
        last: Its last day, which is never before the first.
        unit: "day", "weekend", "week", "month", "quarter", "half", "year", "range", or such as
            "past day".
        length: How many such units it has.
    """

    span: Extent
    first: datetime.date
    last: datetime.date
    unit: str
    length: int = 1


def find(reader: Reader, pieces: Sequence[str], now: datetime.datetime | None) -> list[Period]:
    """Returns the periods from left to right. No two overlap, and a single day is one too.

    >>> (period,) = find(Reader(), ["last", " month"], datetime.datetime(2031, 3, 9))
    >>> str(period.first), str(period.last), period.unit
    ('2031-02-01', '2031-02-28', 'month')
    """
    request, today = FoldedRequest(pieces), now.date() if now else None
    periods = [*_days(reader, pieces, now), *_named(request, today)]
    if today:
        with contextlib.suppress(ValueError, OverflowError):  # It may lie beyond the calendar.
            periods += _relative(request, today)
    longest: list[Period] = []
    for period in sorted(periods, key=lambda period: period.span[0] - period.span[1]):
        if not any(overlap(period.span, other.span) for other in longest):
            longest.append(period)
    return _with_shared_years(request, _with_ranges(request, sorted(longest)))


def ages(pieces: Sequence[str], today: datetime.date, *, in_years: bool) -> Iterator[Period]:
    """Yields the day on which something was born that is "5 years old" or "older than 5 years".

    `in_years` says whether a number with no unit is an age too.

    >>> (born,) = ages(["older", " than", " 5"], datetime.date(2031, 3, 9), in_years=True)
    >>> born.span, str(born.first)
    ((2, 3), '2026-03-09')
    """
    for span, phrase in FoldedRequest(pieces).matches(_AGE):
        is_an_age = phrase["than"] is not None or phrase["old"]
        if is_an_age and (phrase["unit"] or in_years):
            with contextlib.suppress(ValueError, OverflowError):  # It may lie beyond the calendar.
                count = int(amounts.in_digits(phrase["count"], "en"))
                day = _moved(today, phrase["unit"] or "year", -count)
                yield Period(span, day, day, "day")


def _days(reader: Reader, pieces: Sequence[str], now: datetime.datetime | None) -> Iterator[Period]:
    for mention in mentions.find(reader, pieces, now):
        if written := mention.forms.get("date:%Y-%m-%d past"):
            day = datetime.date.fromisoformat(written)
            yield Period(mention.span, day, day, "day")


def _named(request: FoldedRequest, today: datetime.date | None) -> Iterator[Period]:
    """Yields the years, and the months, quarters and halves that are named or numbered."""

    def in_year(span: Extent, phrase: re.Match[str], month: int, unit: str) -> Iterator[Period]:
        said = phrase.groupdict()
        if year := said["year"] or said.get("early_year"):
            yield _whole(span, datetime.date(int(year), month, 1), unit)
        elif today:
            is_ahead = month >= today.month if said.get("last") else month > today.month
            shift = _SHIFTS[said["which"]] if said["which"] else -is_ahead
            if datetime.MINYEAR <= today.year + shift <= datetime.MAXYEAR:
                yield _whole(span, datetime.date(today.year + shift, month, 1), unit)

    for span, phrase in request.matches(_NAMED_MONTH):
        is_led_in = request.word(span[0] - 1) in _BESIDE_A_MONTH
        is_led_in |= _is_listed(request, span)
        is_plain = len(phrase["month"]) > len("march")
        if is_led_in or is_plain or span[1] > span[0] + 1:
            months = in_year(span, phrase, dates.MONTH_NUMBERS[phrase["month"]], "month")
            yield from (month for month in months if not _has_an_impossible_day(request, month))
    for span, phrase in request.matches(_NUMBERED_MONTH):
        yield from in_year(span, phrase, int(phrase["month"]), "month")
    for span, phrase in request.matches(_PART_OF_YEAR):
        code = phrase["code"]
        unit = phrase["unit"] or ("quarter" if code.startswith("q") else "half")
        month = 1 + _MONTHS_IN[unit] * ((int(code[1]) if code else _NTH[phrase["nth"]]) - 1)
        if month <= 12:
            yield from in_year(span, phrase, month, unit)
    for span, phrase in request.matches(_WHOLE_YEAR):
        yield from in_year(span, phrase, 1, "year")


def _is_listed(request: FoldedRequest, span: Extent) -> bool:
    """Returns whether a month is next to another in a list, as in "March, May and June"."""
    start, end = span
    return any(
        request.word(link) in (",", "and", "or") and request.word(other) in dates.MONTH_NUMBERS
        for link, other in ((start - 1, start - 2), (end, end + 1))
    )


def _has_an_impossible_day(request: FoldedRequest, month: Period) -> bool:
    """Returns whether a month is only a part of a date that does not exist, as in "31 April"."""
    beside = request.word(month.span[0] - 1), request.word(month.span[1])
    return any(str(day) in beside for day in range(month.last.day + 1, 32))


def _relative(request: FoldedRequest, today: datetime.date) -> Iterator[Period]:
    for span, phrase in request.matches(_BY_CALENDAR):
        unit, shift = phrase["unit"], _SHIFTS[phrase["which"]]
        yield _whole(span, _moved(_start_of(unit, today), unit, shift), unit)
    for span, _ in request.matches(_LAST_WEEKEND):
        sunday = days.shifted(_start_of("week", today), days=-1)
        yield Period(span, days.shifted(sunday, days=-1), sunday, "weekend")
    for span, phrase in request.matches(_TO_DATE):
        yield Period(span, _start_of(phrase["unit"] or "year", today), today, "range")
    for span, phrase in request.matches(_ROLLING):
        unit, digits = phrase["unit"], amounts.in_digits(phrase["count"] or "1", "en")
        if not (digits.isdigit() and (count := int(digits))):
            continue
        if phrase["way"] in ("next", "coming"):
            last = days.shifted(_moved(today, unit, count), days=-1)
            yield Period(span, today, last, f"next {unit}", count)
        else:
            first = days.shifted(_moved(today, unit, -count), days=1)
            yield Period(span, first, today, f"past {unit}", count)


def _start_of(unit: str, day: datetime.date) -> datetime.date:
    if unit == "week":
        return days.shifted(day, days=-day.weekday())
    return day.replace(month=day.month - (day.month - 1) % _MONTHS_IN[unit], day=1)


def _moved(day: datetime.date, unit: str, count: int) -> datetime.date:
    months, length = _MONTHS_IN.get(unit, 0), _DAYS_IN.get(unit, 0)
    return days.shifted(day, months=count * months, days=count * length)


def _whole(span: Extent, first: datetime.date, unit: str) -> Period:
    if unit == "week":
        return Period(span, first, days.shifted(first, days=6), unit)
    last_month = days.shifted(first, months=_MONTHS_IN[unit] - 1)
    return Period(span, first, days.last_of_month(last_month), unit)


def _with_ranges(request: FoldedRequest, periods: Sequence[Period]) -> list[Period]:
    """Joins each two periods that are the ends of a range."""
    joined = list(periods)
    for left, right in itertools.pairwise(periods):
        opener, joiner = request.word(left.span[0] - 1), request.between(left.span, right.span)
        is_range = _RANGE_JOINER.fullmatch(joiner) or (opener, joiner) == ("between", " and ")
        if is_range and left in joined:
            start = left.span[0] - (opener in ("between", "from"))
            ends = _in_one_year(request, left, right)
            first, last = min(end.first for end in ends), max(end.last for end in ends)
            place = joined.index(left)
            joined[place : place + 2] = [Period((start, right.span[1]), first, last, "range")]
    return joined


def _with_shared_years(request: FoldedRequest, periods: Sequence[Period]) -> list[Period]:
    """Gives the year at the end of a list of months or quarters to those that have none."""
    dated, has_a_year = list(periods), False
    for at in reversed(range(1, len(dated))):
        left, right = dated[at - 1], dated[at]
        is_listed = left.unit == right.unit and left.unit in ("month", "quarter")
        has_a_year = (
            is_listed
            and bool(_LIST_JOINER.fullmatch(request.between(left.span, right.span)))
            and (has_a_year or bool(re.search(rf"{_YEAR}|year", request.words.said(right.span))))
        )
        if has_a_year:
            dated[at - 1], _ = _in_one_year(request, left, right)
    return dated


def _in_one_year(request: FoldedRequest, left: Period, right: Period) -> tuple[Period, Period]:
    """Moves an end that names its month and no year to within a year of the other end."""

    def is_yearless(end: Period) -> bool:
        said = request.words.said(end.span)
        is_named = re.search(rf"\b(?:{MONTH}|q[1-4])\b|^(?:the )?\d\d?(?:st|nd|rd|th)?$", said)
        return bool(is_named) and not re.search(rf"{_YEAR}|year", said)

    def in_year(end: Period, year: int) -> Period:
        first = days.shifted(end.first, months=12 * (year - end.first.year))
        return (
            end._replace(first=first, last=first)
            if end.unit == "day"
            else _whole(end.span, first, end.unit)
        )

    with contextlib.suppress(ValueError):  # It may lie beyond the calendar.
        if is_yearless(left):
            is_later = left.first.month > right.last.month
            return in_year(left, right.last.year - is_later), right
        if is_yearless(right):
            is_earlier = right.first.month < left.first.month
            return left, in_year(right, left.first.year + is_earlier)
    return left, right
