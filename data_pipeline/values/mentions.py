"""Finds the numbers, times, dates, moments and durations of a request, each in all its forms.

docs/file-formats.md says how ambiguous phrases are read, under "Relative dates and times".
Without `now`, a phrase that depends on it gives nothing. Neither does an invalid date.
"""

import datetime
import functools
from collections.abc import Iterator, Sequence
from typing import TypeVar

from data_pipeline import text
from data_pipeline.values import (
    Reader,
    calendar_dates,
    days,
    durations,
    moments,
    quantities,
    relative_dates,
    times_of_day,
)
from data_pipeline.values.form_choice import choose_form
from data_pipeline.values.forms import FORMS, Mention, kind_of
from data_pipeline.values.hints import Hint
from data_pipeline.values.sayings import BY_KIND
from data_pipeline.values.scanning import FoldedRequest

__all__ = ["FORMS", "Hint", "Mention", "choose_form", "find", "kind_of", "sayings"]

_Spanned = TypeVar("_Spanned", Mention, days.NamedDay)
_ANY_NOW = datetime.datetime(2031, 4, 9, 9)


def find(reader: Reader, pieces: Sequence[str], now: datetime.datetime | None) -> list[Mention]:
    """Returns the mentions from left to right. None lies inside a longer one of its own kind.

    Mentions of different kinds may overlap, nest and share a span. Their forms are shared
    between calls, and must not be changed.

    >>> pieces = text.pieces("dentist tomorrow at 3")
    >>> mentions = find(Reader(), pieces, datetime.datetime(2031, 4, 9, 9))
    >>> [(mention.span, mention.kind) for mention in mentions]
    [((1, 2), 'date'), ((1, 4), 'moment'), ((3, 4), 'number'), ((3, 4), 'time')]
    >>> mentions[1].forms["date:%Y-%m-%dT%H:%M daytime"]
    '2031-04-10T15:00'
    """
    # One instant in two time zones compares equal, so the zone is a part of the key.
    zone = (now.utcoffset(), repr(now.tzinfo)) if now and now.tzinfo else None
    return list(_cached_mentions(reader, tuple(pieces), now, zone))


@functools.cache
def sayings(form: str) -> Sequence[str]:
    """Returns varied phrases that are each one whole mention with this form, given some `now`.

    >>> "half an hour" in sayings("duration:minutes")
    True
    """

    def gives_form(phrase: str) -> bool:
        pieces = text.pieces(phrase)
        mentions = find(Reader(), pieces, _ANY_NOW)
        values = [m.forms[form] for m in mentions if m.span == (0, len(pieces)) and form in m.forms]
        # Nobody asks for 0.0069 days, and an argument is likely to be an integer.
        return any(kind_of(form) != "duration" or "." not in value for value in values)

    return tuple(filter(gives_form, BY_KIND[kind_of(form)]))


@functools.lru_cache(maxsize=1 << 12)
def _cached_mentions(
    reader: Reader, pieces: tuple[str, ...], now: datetime.datetime | None, zone: object
) -> tuple[Mention, ...]:
    mentions = list(_mentions(reader, FoldedRequest(pieces), now))
    whole_mentions = [
        mention
        for kind in {mention.kind for mention in mentions}
        for mention in _longest([mention for mention in mentions if mention.kind == kind])
        if mention.forms
    ]
    return tuple(sorted(whole_mentions, key=lambda mention: (mention.span, mention.kind)))


def _mentions(
    reader: Reader, request: FoldedRequest, now: datetime.datetime | None
) -> Iterator[Mention]:
    today = now.date() if now else None
    numbers = list(quantities.find(reader, request))
    lengths = durations.find(request, decimal_comma=reader.decimal_comma)
    stated_days = _longest(list(calendar_dates.find(reader, request, today)))
    named_days = _longest(relative_dates.find(request, today, stated_days, lengths))
    times = times_of_day.find(
        request,
        dates=[day.span for day in named_days],
        others=[number.span for number in numbers] + [length.span for length in lengths],
    )
    yield from numbers
    yield from (Mention(length.span, "duration", durations.written(length)) for length in lengths)
    yield from (Mention(day.span, "date", days.written(day, today)) for day in named_days)
    yield from (Mention(time.span, "time", times_of_day.written(time, now)) for time in times)
    yield from moments.find(request, now, named_days, times)
    if now:
        yield from moments.counted_from(now, request, lengths)


def _longest(values: Sequence[_Spanned]) -> list[_Spanned]:
    """Returns those that lie in no other, from left to right. Of two with one span, the first."""
    longest: list[_Spanned] = []
    for value in sorted(values, key=lambda value: (value.span[0], -value.span[1])):
        if not longest or value.span[1] > longest[-1].span[1]:
            longest.append(value)
    return longest
