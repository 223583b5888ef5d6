"""Joins dates and times into moments, and counts hours and minutes from now."""

import contextlib
import datetime
import functools
import re
from collections.abc import Iterator, Mapping, Sequence

from data_pipeline.text import Extent
from data_pipeline.values import days, relative_dates, times_of_day
from data_pipeline.values.days import NamedDay
from data_pipeline.values.durations import Duration
from data_pipeline.values.forms import (
    DIRECTIONS,
    HOUR_RULES,
    MOMENT_IN_UTC,
    MOMENT_WITH_OFFSET,
    MOMENT_WITH_Z,
    Mention,
)
from data_pipeline.values.neighbours import Setting
from data_pipeline.values.scanning import FoldedRequest, overlap
from data_pipeline.values.times_of_day import SaidTime

_PART_OF_DAY = r" (?:in the |at )?(?:morning|afternoon|evening|night)\b"
_DATE_THEN_TIME = re.compile(
    rf"t|(?:{_PART_OF_DAY})?,? (?:(?:at|@|by|from|for|-) ?)?(?:(?:about|around) )?"
)
_TIME_THEN_DATE = re.compile(r"(?: sharp)?,? (?:(?:on|in|for) )?")
_TRAILING_PART = re.compile(_PART_OF_DAY)
_ZONE = re.compile(r"z\b| ?(?:utc|gmt)\b(?![-+])|(?<=:\d\d:\d\d)(?P<offset>[-+][01]\d:[0-5]\d)")
_NOW = re.compile(r"(?<!from )\b(?:right )?now\b")


def find(
    request: FoldedRequest,
    now: datetime.datetime | None,
    named_days: Sequence[NamedDay],
    times: Sequence[SaidTime],
) -> Iterator[Mention]:
    """Yields a moment for each date with a time beside it, and for each of them that is alone.

    The days come from left to right. A time that stands apart takes the last one before it.
    """
    zone = now.tzinfo if now else None
    # A day without dates is still the day of its time, which then has no moment.
    named_days = [day for day in named_days if day.dates or "date:%B" not in day.stated]
    lone_times, lone_days = list(times), list(named_days)
    for day in named_days:
        neighbours = [time for time in times if _are_joined(request, day, time)]
        for time in [time for time in neighbours if time.is_clear] or neighbours:
            span = min(day.span[0], time.span[0]), max(day.span[1], time.span[1])
            span = request.widened(span, request.following(span, _TRAILING_PART))
            stated_zone = request.following(span, _ZONE)
            forms = _on_day(day, time, _zone(stated_zone) if stated_zone else zone)
            yield Mention(request.widened(span, stated_zone), "moment", forms)
            lone_times = [other for other in lone_times if other != time]
    for time in lone_times:
        if named_days:
            earlier = [day for day in named_days if day.span < time.span]
            day = earlier[-1] if earlier else named_days[0]
            yield Mention(time.span, "moment", _on_day(day, time, zone))
            if time.is_clear:
                lone_days = [other for other in lone_days if other != day]
        elif now:
            yield Mention(time.span, "moment", _nearest_occurrence(time, now))
    for day in lone_days:
        midnight = SaidTime(day.span, 0, 0, 0, is_bare=False, is_clear=True, is_overnight=False)
        yield Mention(day.span, "moment", _on_day(day, midnight, zone))


def counted_from(
    now: datetime.datetime, request: FoldedRequest, durations: Sequence[Duration]
) -> Iterator[Mention]:
    """Yields "now", "in 20 minutes" and "an hour ago", each as a time and as a moment."""
    offsets: list[tuple[Extent, int]] = []
    if "now" in request.words:
        offsets += [(span, 0) for span, _ in request.matches(_NOW)]
    for duration in durations:
        is_short = not duration.is_in_days and not duration.months
        if is_short and (offset := relative_dates.from_now(request, duration)):
            offsets.append((offset[0], offset[1] * duration.milliseconds))
    for span, milliseconds in offsets:
        try:
            moment = _later(now, datetime.timedelta(milliseconds=milliseconds))
        except (OverflowError, ValueError):
            continue
        time = SaidTime(span, moment.hour, moment.minute, 0, False, True, False)
        # The seconds of `now` are kept only by the forms that have room for them.
        forms = times_of_day.written(time, moment)
        forms |= times_of_day.written(time._replace(second=moment.second), moment)
        yield Mention(span, "time", forms)
        variants = (rule + direction for rule in HOUR_RULES for direction in DIRECTIONS)
        yield Mention(span, "moment", _written(dict.fromkeys(variants, moment)))


def _later(now: datetime.datetime, length: datetime.timedelta) -> datetime.datetime:
    """Adds real time, which differs from the clock's on the night that the clocks change."""
    if now.utcoffset() is None:
        return now + length
    return (now.astimezone(datetime.UTC) + length).astimezone(now.tzinfo)


def _are_joined(request: FoldedRequest, day: NamedDay, time: SaidTime) -> bool:
    if overlap(day.span, time.span):  # "8 tonight"
        return True
    if time.span < day.span:
        return bool(_TIME_THEN_DATE.fullmatch(request.between(time.span, day.span)))
    if not _DATE_THEN_TIME.fullmatch(request.between(day.span, time.span)):
        return False
    return time.is_clear or Setting.of(request.words, *time.span).ends_a_phrase


def _zone(stated: re.Match[str]) -> datetime.tzinfo | None:
    return datetime.time.fromisoformat(f"00:00{stated['offset'] or 'Z'}").tzinfo


def _at(
    date: datetime.date, time: SaidTime, rule: str, zone: datetime.tzinfo | None
) -> datetime.datetime:
    midnight = datetime.datetime(date.year, date.month, date.day, tzinfo=zone)
    seconds = 3600 * time.hour_by(rule) + 60 * time.minute + time.second
    return midnight + datetime.timedelta(int(time.is_overnight), seconds)


def _on_day(day: NamedDay, time: SaidTime, zone: datetime.tzinfo | None) -> dict[str, str]:
    moments: dict[str, datetime.datetime] = {}
    for direction, date in day.dates.items():
        with contextlib.suppress(OverflowError):
            moments |= {rule + direction: _at(date, time, rule, zone) for rule in HOUR_RULES}
    return _written(moments)


def _nearest_occurrence(time: SaidTime, now: datetime.datetime) -> dict[str, str]:
    time, moments = time._replace(is_overnight=False), {}
    this_minute = now.replace(second=0, microsecond=0)
    for rule in HOUR_RULES:
        with contextlib.suppress(OverflowError):
            today = _at(now.date(), time, rule, now.tzinfo)
            for direction, step in days.STEPS.items():
                is_wrong_way = step * (today - this_minute).total_seconds() < 0
                moments[rule + direction] = today + datetime.timedelta(step if is_wrong_way else 0)
    return _written(moments)


def _written(moments: Mapping[str, datetime.datetime]) -> dict[str, str]:
    """Returns the forms of the moments, which are given by the endings of the forms' names."""
    return {
        notation + ending: value
        for ending, moment in moments.items()
        for notation, value in _notations(
            moment.replace(tzinfo=None), times_of_day.utc_offset(moment)
        )
    }


@functools.lru_cache(maxsize=1 << 12)
def _notations(clock: datetime.datetime, offset: str) -> list[tuple[str, str]]:
    iso = clock.isoformat(timespec="seconds")
    spaced = iso.replace("T", " ")
    notations = [
        ("date:%Y-%m-%d %H:%M:%S", spaced),
        ("date:%Y-%m-%d %H:%M", spaced[:-3]),
        ("date:%Y-%m-%dT%H:%M:%S", iso),
        ("date:%Y-%m-%dT%H:%M", iso[:-3]),
        (MOMENT_WITH_Z, f"{iso}Z"),
        (MOMENT_WITH_OFFSET, iso + offset),
    ]
    with contextlib.suppress(OverflowError):
        utc = datetime.datetime.fromisoformat(iso + offset).astimezone(datetime.UTC)
        notations.append((MOMENT_IN_UTC, utc.isoformat().replace("+00:00", "Z")))
    return notations
