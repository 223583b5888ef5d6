"""Writes a period as the training queries do: with BETWEEN, a half-open range, `strftime`, …

A form is a test with holes, such as `⟦⟧ BETWEEN '⟦first %Y-%m-%d⟧' AND '⟦last %Y-%m-%d⟧'`.
"""

import datetime
import re
from collections.abc import Iterator, Mapping

from data_pipeline.values import days
from data_pipeline.values.periods import Period
from semtag_jax.families.clauses.query import HOLE, SUBJECT

_DAY = "%Y-%m-%d"
_LITERAL = re.compile(r"(?<![\w.-])(?:\d{4}(?:-\d\d){0,2}|(?<=')\d\d(?='))(?![\d.])")
_OFFSET = re.compile(r"(?<='[-+])\d+(?= )")
_FIRST, _LAST, _NEXT = (f"'⟦{end} {_DAY}⟧'" for end in ("first", "last", "next"))
# What is written where no training query shows a form. A timestamp may be late on the last day.
_DEFAULTS = {
    "date within day": f"⟦⟧ = {_FIRST}",
    "date within": f"⟦⟧ BETWEEN {_FIRST} AND {_LAST}",
    "date after": f"⟦⟧ > {_LAST}",
    "date until": f"⟦⟧ <= {_LAST}",
    "timestamp within": f"⟦⟧ >= {_FIRST} AND ⟦⟧ < {_NEXT}",
    "timestamp after": f"⟦⟧ >= {_NEXT}",
    "timestamp until": f"⟦⟧ < {_NEXT}",
    **{f"{kind} before": f"⟦⟧ < {_FIRST}" for kind in ("date", "timestamp")},
    **{f"{kind} since": f"⟦⟧ >= {_FIRST}" for kind in ("date", "timestamp")},
}


def form_of(
    test: str, operator: str, period: Period | None, today: datetime.date | None
) -> str | None:
    """Returns a test with holes for its dates, or None if one is neither the period's nor today.

    >>> year = Period((0, 1), datetime.date(2031, 1, 1), datetime.date(2031, 12, 31), "year")
    >>> form_of("⟦⟧ LIKE '2031%'", "within", year, None)
    "⟦⟧ LIKE '⟦first %Y⟧%'"
    """
    ends = _ends(period, today)
    order = ["last", "next"] if operator in ("after", "until") else []
    holes: dict[str, str] = {}
    for pattern in (_DAY, "%Y-%m", "%Y", "%m"):
        for end in filter(ends.__contains__, [*order, *ends]):
            holes.setdefault(_written(ends[end], pattern), f"⟦{end} {pattern}⟧")
    if any(literal not in holes for literal in _LITERAL.findall(test)):
        return None
    form = _LITERAL.sub(lambda literal: holes[literal[0]], test)
    if period and " " in period.unit:  # The 7 of "the past 7 days" may be in such as '-7 days'.
        counts = {str(period.length - 1): "⟦count -1⟧", str(period.length): "⟦count 0⟧"}
        form = _OFFSET.sub(lambda offset: counts.get(offset[0], offset[0]), form)
    return form


def scopes(form: str, kind: str, operator: str, period: Period, said: str) -> Iterator[str]:
    """Yields the keys under which a form is kept: as many periods as it is sure to fit."""
    holes = {tuple(hole.split()) for hole in HOLE.findall(form) if hole}
    ends = {end for end, _ in holes}
    is_in_days = all(pattern == _DAY for _, pattern in holes)
    has_start, has_end = bool(ends & {"first", "previous"}), bool(ends & {"last", "next"})
    is_rolling = " " in period.unit
    if not (has_start or has_end or "count" in ends):
        yield f"{kind} {operator} {said}"
    elif operator != "within":
        yield (
            f"{kind} {operator}"
            if is_in_days and period.unit != "day"
            else f"{kind} {operator} {period.unit}"
        )
    elif is_rolling or (has_start and has_end) or not re.search("[<>]", form):
        yield f"{kind} {operator} {period.unit}"
        if is_in_days and has_start and has_end and not is_rolling:
            yield f"{kind} {operator}"
    elif not re.search(r"\d", said):  # "This year" may be written with no end.
        yield f"{kind} {operator} {said}"


def choose(forms: Mapping[str, str], kind: str, operator: str, period: Period, said: str) -> str:
    """Returns the learned form that fits a period most closely, or else a default."""
    if operator == "not within":
        return f"NOT ({choose(forms, kind, 'within', period, said)})"
    keys = f"{kind} {operator} {said}", f"{kind} {operator} {period.unit}", f"{kind} {operator}"
    return next(known[key] for key in keys for known in (forms, _DEFAULTS) if key in known)


def filled(form: str, subject: str, period: Period | None, today: datetime.date | None) -> str:
    """Returns a form with its dates, and with the hole of a column for its subject."""
    ends = _ends(period, today)

    def fill(hole: re.Match[str]) -> str:
        end, _, pattern = hole[1].partition(" ")
        if end == "count" and period:
            return str(period.length + int(pattern))
        return _written(ends[end], pattern) if end in ends and "%" in pattern else hole[0]

    return HOLE.sub(fill, form).replace(SUBJECT, subject)


def _ends(period: Period | None, today: datetime.date | None) -> dict[str, datetime.date]:
    ends = {}
    if period:
        ends = {"first": period.first, "last": period.last}
        ends["next"] = days.shifted(period.last, days=int(period.last < datetime.date.max))
        ends["previous"] = days.shifted(period.first, days=-int(period.first > datetime.date.min))
    return ends | ({"today": today} if today else {})


def _written(day: datetime.date, pattern: str) -> str:
    year, month, number = day.isoformat().split("-")
    return pattern.replace("%Y", year).replace("%m", month).replace("%d", number)
