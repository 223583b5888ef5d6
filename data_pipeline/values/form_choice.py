"""Learns which form an argument takes, from its training values and from its schema."""

import collections
from collections.abc import Iterator, Sequence

from data_pipeline.values import forms, hints
from data_pipeline.values.forms import FORMS, Mention
from data_pipeline.values.hints import Hint
from data_pipeline.values.scanning import overlap

_Use = tuple[Sequence[Mention], str]


def choose_form(uses: Sequence[_Use], hint: Hint) -> str | None:
    """Returns the form that explains the most values, however few those are.

    Args:
        uses: The mentions of each training utterance, with the text of the argument's value.
        hint: What the schema says. It settles ties, and decides if no value is explained.

    >>> choose_form([], Hint("start", "HH:MM", "string"))
    'time 09:30 daytime'
    """
    votes = collections.Counter(
        form for mentions, value in uses for form in {form for _, form in _fits(mentions, value)}
    )
    if not votes:
        return _suggested(hint)
    most = max(votes.values())
    tied = [form for form in FORMS if votes[form] == most]
    notations = [FORMS[form].notation for form in tied]
    notation = hints.notation(hint)
    if notation not in notations:
        notation = notations[0]
    hour_rule, direction = hints.hour_rule(hint), hints.direction(hint)

    def merit(form: str) -> tuple[int, bool, int, bool]:
        parts = FORMS[form]
        return (
            _hours_recovered(uses, form),
            parts.hour_rule == hour_rule,
            _days_in_direction(uses, form),
            parts.direction == direction,
        )

    return max((form for form in tied if FORMS[form].notation == notation), key=merit)


def _fits(mentions: Sequence[Mention], value: str) -> Iterator[tuple[Mention, str]]:
    """Yields each mention and form that give a value. A duration of 2.0 hours is one of 2."""
    for mention in mentions:
        wanted = value.removesuffix(".0") if mention.kind == "duration" else value
        yield from ((mention, form) for form, text in mention.forms.items() if text == wanted)


def _explained(uses: Sequence[_Use], form: str) -> Iterator[tuple[Mention, Sequence[Mention]]]:
    """Yields the mention that gives each value in a form, with the others of its utterance."""
    for mentions, value in uses:
        if mention := next((m for m in mentions if m.forms.get(form) == value), None):
            yield mention, mentions


def _hours_recovered(uses: Sequence[_Use], form: str) -> int:
    """Counts the training times that a form would get right if they were said without am or pm."""
    kind, _, rule, direction = FORMS[form]
    if kind not in ("time", "moment"):
        return 0
    notation = "time 09:30:00" if kind == "time" else "date:%Y-%m-%d %H:%M:%S"
    clocks = (m.forms[notation + rule + direction].split()[-1] for m, _ in _explained(uses, form))
    hours = (int(clock.split(":")[0]) for clock in clocks)
    return sum(forms.hour_by_rule(hour % 12 or 12, rule) == hour for hour in hours)


def _days_in_direction(uses: Sequence[_Use], form: str) -> int:
    """Counts the training dates that lie on the side of today that a form prefers."""
    direction = FORMS[form].direction
    distances = [
        int(date.forms.get(forms.DAYS_AHEAD + direction, 0))
        for mention, mentions in _explained(uses, form)
        for date in mentions
        if overlap(date.span, mention.span)
    ]
    return sum(days < 0 if direction == forms.PAST else days > 0 for days in distances)


def _suggested(hint: Hint) -> str | None:
    notation = hints.notation(hint)
    if not notation:
        return "number" if hint.type in ("integer", "number") else None
    kind = FORMS[notation].kind
    hour_rule = hints.hour_rule(hint) if kind in ("time", "moment") else ""
    direction = hints.direction(hint) if kind in ("date", "moment") else ""
    return notation + hour_rule + direction
