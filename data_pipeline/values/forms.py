"""Names the forms that a mention can be written in, and says which kind of mention gives each.

A name is a notation, then how a bare hour is read, then whether the past is preferred:

    time 09:30                            "at 3" is 03:00
    time 09:30 daytime                    "at 3" is 15:00
    date:%Y-%m-%d past                    "Friday" is the last one
    date:%Y-%m-%dT%H:%M evening past      "Friday at 8" is the last one, at 20:00
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from data_pipeline.text import Extent
from data_pipeline.values import amounts, clock, dates

Kind = Literal["number", "time", "date", "moment", "duration"]

AS_SAID, DAYTIME, EVENING = "", " daytime", " evening"
HOUR_RULES = (DAYTIME, AS_SAID, EVENING)
FUTURE, PAST = "", " past"
DIRECTIONS = (FUTURE, PAST)

DAYS_AHEAD = "date:days ahead"
TIME_WITH_OFFSET = "time 09:30:00+01:00"
MOMENT_WITH_Z = "date:%Y-%m-%dT%H:%M:%SZ"
MOMENT_WITH_OFFSET = "date:%Y-%m-%dT%H:%M:%S%z"
MOMENT_IN_UTC = f"{MOMENT_WITH_Z} utc"
DURATION_UNITS = ("seconds", "minutes", "hours", "days", "weeks", "months", "years", "milliseconds")

_MOMENTS = (*(f"date:{pattern}" for pattern in dates.MOMENT_PATTERNS), MOMENT_WITH_Z)
# Where two notations explain the training values equally well, the earlier is the better guess.
NOTATIONS: Mapping[Kind, tuple[str, ...]] = {
    "duration": tuple(
        f"duration:{name}" for name in (*DURATION_UNITS, "iso", "iso as said", "01:30:00")
    ),
    "number": amounts.FORMS,
    "time": (*clock.FORMS, TIME_WITH_OFFSET),
    "date": (*(form for form in dates.FORMS if form not in _MOMENTS), DAYS_AHEAD),
    "moment": (*_MOMENTS, MOMENT_IN_UTC, MOMENT_WITH_OFFSET),
}


class Mention(NamedTuple):
    """A run of pieces that says a value.

    Attributes:
        span: The positions of its `text.pieces`.
        kind: What sort of value it is. All its forms are of this kind.
        forms: The value as text, by the name of each form that can hold it.
    """

    span: Extent
    kind: Kind
    forms: Mapping[str, str]


class FormParts(NamedTuple):
    """What the name of a form is made of, and the kind of mention that gives it."""

    kind: Kind
    notation: str
    hour_rule: str
    direction: str


FORMS: Mapping[str, FormParts] = {
    notation + hour_rule + direction: FormParts(kind, notation, hour_rule, direction)
    for kind, notations in NOTATIONS.items()
    for notation in notations
    for hour_rule in (HOUR_RULES if kind in ("time", "moment") else (AS_SAID,))
    for direction in (DIRECTIONS if kind in ("date", "moment") else (FUTURE,))
}


def kind_of(form: str) -> str:
    """Returns the kind of mention that gives a form. It raises `KeyError` for any other name.

    >>> kind_of("date:%Y-%m-%d past"), kind_of("date:%Y-%m-%dT%H:%M")
    ('date', 'moment')
    """
    return FORMS[form].kind


def hour_by_rule(hour: int, rule: str) -> int:
    """Returns the hour of 24 that a bare hour from 1 to 12 means under one of `HOUR_RULES`.

    >>> [hour_by_rule(8, rule) for rule in (AS_SAID, DAYTIME, EVENING)]
    [8, 8, 20]
    """
    last_pm_hour = {AS_SAID: 0, DAYTIME: 6, EVENING: 11}[rule]
    return hour + 12 if hour <= last_pm_hour else hour
