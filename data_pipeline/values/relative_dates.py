"""Reads the dates that depend on today: "tomorrow", "next Friday", "a week from the 8th"."""

import datetime
import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from data_pipeline.text import Extent
from data_pipeline.values import dates, day_ranges, days
from data_pipeline.values.calendar_dates import MONTH, ORDINAL_DAY, day_number
from data_pipeline.values.days import NamedDay, each_way, nearest_weekday, shifted
from data_pipeline.values.durations import Duration
from data_pipeline.values.neighbours import Setting
from data_pipeline.values.numerals import ORDINALS
from data_pipeline.values.scanning import FoldedRequest, any_of

_WEEKDAY_SPELLINGS = (
    *("monday mon", "tuesday tue tues", "wednesday wed weds", "thursday thu thur thurs"),
    *("friday fri", "saturday sat", "sunday sun"),
)
_WEEKDAYS = {name: i for i, names in enumerate(_WEEKDAY_SPELLINGS) for name in names.split()}
_DAYS_FROM_TODAY = {
    **dict.fromkeys(("today", "tonight", "tonite", "later today", "earlier today"), 0),
    **dict.fromkeys(("later tonight", "this morning", "this afternoon", "this evening"), 0),
    **dict.fromkeys(("end of the day", "end of day"), 0),
    **dict.fromkeys(("tomorrow", "tomorrows", "tommorow", "tomorow", "tmrw", "tmr"), 1),
    **dict.fromkeys(("yesterday", "yesterdays", "last night"), -1),
    **{"todays": 0, "tonights": 0, "day after tomorrow": 2, "day before yesterday": -2},
}
_SHIFTS = {"this": 0, "next": 1, "coming": 1, "following": 1, "last": -1, "previous": -1}
_WEEKDAY = rf"(?P<weekday>{any_of(_WEEKDAYS)})"
_WHICH = rf"(?:the )?(?P<which>{any_of(_SHIFTS)})"
_MONTH = rf"(?:(?:{_WHICH} |the )?month|(?P<month>{MONTH})(?: (?P<year>\d{{4}}))?)"
_NTH = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3, "4th": 3}

# These are English words too, so they need a word before them or a number after them.
_DOUBTFUL_WEEKDAYS = frozenset({"sat", "sun", "wed"})
_BEFORE_A_DAY = frozenset({"on", "for", "by", "from", "until", "till", "since", "before", "after"})
_WEEKDAY_BEFORE = re.compile(rf"\b(?:(?:this|next|last) )?{any_of(_WEEKDAYS)}\.?,? $")
_IN = re.compile(r"\b(?:in|after) (?:about |around |exactly )?$")
_TIME_AFTER = re.compile(r"(?:'s?)? time\b")
_FROM_NOW = re.compile(r" (?:(?P<ago>ago|back)|from now|later|hence)\b")
_SIGNS = {" from ": 1, " after ": 1, " before ": -1, " ago ": -1}
_WEEK_SIGNS = {" ": 1, " on ": 1}  # "a week tomorrow", "a week on Friday"

_Rule = Callable[[re.Match[str], datetime.date, int], datetime.date | None]


def _fixed_day(phrase: re.Match[str], today: datetime.date, step: int) -> datetime.date:
    return shifted(today, days=_DAYS_FROM_TODAY[phrase["name"]])


def _weekday(phrase: re.Match[str], today: datetime.date, step: int) -> datetime.date:
    which = (phrase["which"] or "").split()[-1:]
    if which == ["this"]:
        date = nearest_weekday(today, _WEEKDAYS[phrase["weekday"]], step)
    else:
        if which or phrase["later"]:
            step = -1 if which in (["last"], ["past"], ["previous"]) else 1
        date = nearest_weekday(shifted(today, days=step), _WEEKDAYS[phrase["weekday"]], step)
    return shifted(date, days=7) if phrase["later"] else date


def _weekday_of_week(phrase: re.Match[str], today: datetime.date, step: int) -> datetime.date:
    weeks = _SHIFTS[phrase["which"]] if phrase["which"] else 2
    return shifted(today, days=7 * weeks + _WEEKDAYS[phrase["weekday"]] - today.weekday())


def _day_of_month(phrase: re.Match[str], today: datetime.date, step: int) -> datetime.date | None:
    day = day_number(phrase["day"])
    if phrase["which"]:
        return shifted(today, months=_SHIFTS[phrase["which"]]).replace(day=day)
    nearest = list(itertools.islice(days.occurrences(today, step, day), 2))
    if phrase["weekday"]:
        for date in nearest:
            if date.weekday() == _WEEKDAYS[phrase["weekday"]]:
                return date
    return nearest[0] if nearest else None


def _day_in_month(phrase: re.Match[str], today: datetime.date, step: int) -> datetime.date:
    """Reads "the end of March" and "the first Monday of next month"."""

    def within(month: datetime.date) -> datetime.date:
        first, last = month.replace(day=1), days.last_of_month(month)
        if not phrase["weekday"]:
            return last if phrase["edge"] in ("end", "last day") else first
        weekday = _WEEKDAYS[phrase["weekday"]]
        if phrase["nth"] == "last":
            return nearest_weekday(last, weekday, -1)
        return shifted(nearest_weekday(first, weekday, 1), days=7 * _NTH[phrase["nth"]])

    if phrase["which"]:
        return within(shifted(today, months=_SHIFTS[phrase["which"]]))
    number = dates.MONTH_NUMBERS.get(phrase["month"], today.month)
    month = datetime.date(int(phrase["year"] or today.year), number, 1)
    if phrase["year"] or step * (within(month) - today).days >= 0:
        return within(month)
    return within(shifted(month, months=step * (12 if phrase["month"] else 1)))


def _end_of_week(phrase: re.Match[str], today: datetime.date, step: int) -> datetime.date:
    if not phrase["which"]:
        return nearest_weekday(today, _WEEKDAYS["friday"], step)
    return shifted(today, days=7 * _SHIFTS[phrase["which"]] + _WEEKDAYS["friday"] - today.weekday())


def _end_of_year(phrase: re.Match[str], today: datetime.date, step: int) -> datetime.date:
    return datetime.date(today.year + _SHIFTS[phrase["which"] or "this"], 12, 31)


_WEEK = rf"(?:{_WHICH} week|the week after next)"
# Each rule has the words of which a request must hold one, which saves most of the searches.
_RULES: tuple[tuple[frozenset[str], re.Pattern[str], _Rule], ...] = tuple(
    (frozenset(words), re.compile(rf"\b(?:{pattern})\b"), rule)
    for words, pattern, rule in (
        (
            [phrase.split()[-1] for phrase in _DAYS_FROM_TODAY],
            rf"(?:the (?=day|end))?(?P<name>{any_of(_DAYS_FROM_TODAY)})",
            _fixed_day,
        ),
        (
            _WEEKDAYS,
            r"(?:(?P<which>(?:this |the )?(?:next|coming|upcoming|last|past|previous)|this) "
            r"|the (?=\w+ after next))?"
            rf"{_WEEKDAY}(?P<later> after next(?! week)| week(?! after))?",
            _weekday,
        ),
        (["week"], rf"{_WEEKDAY},? (?:of |in )?{_WEEK}", _weekday_of_week),
        (["week"], rf"{_WEEK}(?:'s|,)? (?:on )?{_WEEKDAY}", _weekday_of_week),
        (
            ["st", "nd", "rd", "th", *ORDINALS],
            rf"(?:{_WEEKDAY},? )?(?:the )?(?P<day>{ORDINAL_DAY})"
            rf"(?: (?:of )?{_WHICH} month| of the month)?",
            _day_of_month,
        ),
        (
            ["month", *dates.MONTH_NUMBERS],
            r"(?:the )?(?:(?P<edge>end|start|beginning|first day|last day)"
            rf"|(?P<nth>last|{any_of(_NTH)}) {_WEEKDAY}) (?:of|in) {_MONTH}",
            _day_in_month,
        ),
        (["end"], rf"(?:the )?end of (?:{_WHICH} |the )?week", _end_of_week),
        (["end"], rf"(?:the )?end of (?:{_WHICH} |the )?year", _end_of_year),
    )
)


def find(
    request: FoldedRequest,
    today: datetime.date | None,
    calendar_dates: Sequence[NamedDay],
    durations: Sequence[Duration],
) -> list[NamedDay]:
    """Returns the calendar dates, each with its weekday, and the days that are counted from today.

    Without today, such a phrase has no dates.

    >>> find(FoldedRequest(["next", " Friday"]), datetime.date(2031, 4, 9), [], [])[0].dates[""]
    datetime.date(2031, 4, 11)
    """
    named_days = [_with_weekday(request, day) for day in calendar_dates]
    named_days += [end for day in named_days for end in day_ranges.other_ends(request, day)]
    for day in _phrases(request, today):
        # The "Friday the 8th" of "Friday the 8th of May" is no day of its own.
        if not any(start <= day.span[0] and day.span[1] <= end for (start, end), *_ in named_days):
            named_days.append(day)
    lengths = [duration for duration in durations if duration.is_in_days]
    counted = [day for length in lengths for day in _counted(request, today, length, named_days)]
    return named_days + counted


def from_now(request: FoldedRequest, duration: Duration) -> tuple[Extent, int] | None:
    """Returns the run and the sign of a duration that is counted from now, as in "an hour ago"."""
    if suffix := request.following(duration.span, _FROM_NOW):
        return request.widened(duration.span, suffix), -1 if suffix["ago"] else 1
    if request.preceding(duration.span, _IN):
        return request.widened(duration.span, request.following(duration.span, _TIME_AFTER)), 1
    return None


def _phrases(request: FoldedRequest, today: datetime.date | None) -> Iterator[NamedDay]:
    words = frozenset(request.words)
    for needed_words, pattern, rule in _RULES:
        if words.isdisjoint(needed_words):
            continue
        for span, phrase in request.matches(pattern):
            if not _is_doubtful(phrase, Setting.of(request.words, *span)):
                yield NamedDay(
                    span, each_way(functools.partial(rule, phrase, today)) if today else {}
                )


def _is_doubtful(phrase: re.Match[str], setting: Setting) -> bool:
    """Returns whether words are likelier to be no date: "the sun", "the second one", "5th"."""
    if setting.before in _BEFORE_A_DAY and setting.ends_a_phrase:
        return False
    if setting.said in _DOUBTFUL_WEEKDAYS:
        return setting.before not in _BEFORE_A_DAY and not setting.after.isdigit()
    day = phrase.groupdict().get("day")
    if setting.said == day:
        return setting.before != "on" or not day[0].isdigit()
    if day in ("first", "second", "third") and setting.said == f"the {day}":
        return not setting.ends_a_phrase
    return False


def _with_weekday(request: FoldedRequest, day: NamedDay) -> NamedDay:
    is_month = not day.dates and day.stated and "date:%m-%d" not in day.stated
    weekday = None if is_month else request.preceding(day.span, _WEEKDAY_BEFORE)
    return day._replace(span=request.widened(day.span, weekday))


def _counted(
    request: FoldedRequest,
    today: datetime.date | None,
    length: Duration,
    named_days: Sequence[NamedDay],
) -> Iterator[NamedDay]:
    """Yields the days that lie some length of time from today, or from a day that is named."""

    def moved(start: datetime.date | None, sign: int) -> datetime.date | None:
        whole_days = datetime.timedelta(milliseconds=length.milliseconds).days
        return start and shifted(start, months=sign * int(length.months), days=sign * whole_days)

    def from_day(day: NamedDay, sign: int) -> NamedDay:
        starts = {step: day.dates.get(direction) for direction, step in days.STEPS.items()}
        if request.between(length.span, day.span) not in (" after ", " before "):
            starts[-1] = starts[1]  # "A week from Friday" never counts from the last one.
        span = length.span[0], day.span[1]
        return NamedDay(span, each_way(lambda step: moved(starts[step], sign)))

    def in_week(day: NamedDay, end: int, sign: int) -> NamedDay:
        weekday = _WEEKDAYS[request.words[day.span[0]]]

        def date(_: int) -> datetime.date | None:
            then = moved(today, sign)
            return then and shifted(then, days=weekday - then.weekday())

        return NamedDay((day.span[0], end), each_way(date))

    is_weeks = length.counts[0][0] == "weeks"
    signs = _SIGNS | _WEEK_SIGNS if is_weeks else _SIGNS
    if _is_a_stay(request, length):
        signs = {" after ": 1, " before ": -1}
    for day in named_days:
        if day.span[0] >= length.span[1] and (
            sign := signs.get(request.between(length.span, day.span))
        ):
            yield from_day(day, sign)
    if offset := from_now(request, length):
        span, sign = offset
        yield NamedDay(span, each_way(lambda _: moved(today, sign)))
        for day in named_days:  # "Friday in two weeks"
            is_weekday = request.words.said(day.span) in _WEEKDAYS
            if is_weeks and is_weekday and request.between(day.span, span) in (" in ", " "):
                yield in_week(day, span[1], sign)


def _is_a_stay(request: FoldedRequest, length: Duration) -> bool:
    """Returns whether a length starts on the day after it, as in "three nights from Friday"."""
    if request.words[length.span[1] - 1].startswith("night"):
        return True
    is_weeks = length.counts[0][0] == "weeks"
    return request.word(length.span[0] - 1) == "for" and not is_weeks
