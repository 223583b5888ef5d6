"""Infers when pairs were written, from phrases such as "tomorrow" and the dates beside them."""

import collections
import contextlib
import datetime
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from data_pipeline import text
from data_pipeline.example import Example, moment
from data_pipeline.sampling import evenly_spaced
from data_pipeline.values import Reader, forms, mentions

_ISO_DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_DAY = "date:%Y-%m-%d"
# How far off "next Friday" is depends on the weekday, so each weekday is tried.
_ANY_WEEK = [datetime.date(2031, 4, day) for day in range(7, 14)]
_LEAST_PAIRS = 2
_MOST_PAIRS = 100
_MOST_DAYS_TO_TRY = 20


class InferredDay(NamedTuple):
    """A day, and the number of pairs whose date it explains among those that were tried."""

    day: datetime.date
    pairs: int


def infer_day(train: Sequence[Example]) -> InferredDay | None:
    """Returns the day that explains the dates of the most pairs, if it does those of two or more.

    Only dates in ISO 8601 count, and only phrases that say whether they mean the past or the
    future: "tomorrow" and "last Friday" do, and "Friday" does not.
    """
    dated = [(pair.utterance, dates) for pair in train if (dates := _dates(pair.meaning))]
    pairs = [(text.pieces(said), dates) for said, dates in evenly_spaced(dated, _MOST_PAIRS)]
    votes = collections.Counter(day for pair in pairs for day in sorted(_possible_days(*pair)))
    explained = [
        InferredDay(day, sum(not dates.isdisjoint(_named(pieces, day)) for pieces, dates in pairs))
        for day, _ in votes.most_common(_MOST_DAYS_TO_TRY)
    ]
    best = max(explained, key=lambda inferred: inferred.pairs, default=None)
    return best if best and best.pairs >= _LEAST_PAIRS else None


def _dates(meaning: str) -> set[datetime.date]:
    dates = set()
    for written in _ISO_DATE.findall(meaning):
        with contextlib.suppress(ValueError):
            dates.add(datetime.date.fromisoformat(written))
    return dates


def _possible_days(pieces: Sequence[str], dates: Collection[datetime.date]) -> set[datetime.date]:
    """Returns the days from which a phrase of an utterance may lead to one of its dates."""
    distances = {named - today for today in _ANY_WEEK for named in _named(pieces, today)}
    days = set()
    for date in dates:
        with contextlib.suppress(OverflowError):  # 9999-12-31 often stands for "never".
            days |= {date - distance for distance in distances}
    return days


def _named(pieces: Sequence[str], today: datetime.date) -> set[datetime.date]:
    """Returns the days that an utterance names relative to today, and in only one direction."""

    def days(now: datetime.datetime | None) -> set[str]:
        written = (mention.forms for mention in mentions.find(Reader(), pieces, now))
        return {w[_DAY] for w in written if _DAY in w and w[_DAY] == w.get(_DAY + forms.PAST)}

    return set(map(datetime.date.fromisoformat, days(moment(today)) - days(None)))
