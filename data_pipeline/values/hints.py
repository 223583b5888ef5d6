"""Guesses an argument's form from what its JSON Schema says: its name, description and format."""

import re
from typing import NamedTuple

from data_pipeline.values import durations, forms

_FORMATS = {
    "date": "date:%Y-%m-%d",
    "date-time": forms.MOMENT_WITH_OFFSET,
    "time": "time 09:30:00",
    "duration": "duration:iso",
}
_DATE_PATTERN = re.compile(
    r"\b(?P<date>(?:yyyy|mm|dd)(?:[-/.]?(?:yyyy|mm|dd)){1,2})"
    r"(?:(?P<joint>[t ])hh:mm(?P<seconds>:ss)?(?P<zone>z|[+±]hh:?mm)?)?"
)
_TIME_PATTERNS = {
    r"\bhh?:mm ?(?:am|a\b)": "time 9:30 AM",
    r"\bhh:mm:ss\b": "time 09:30:00",
    r"\bhh:mm\b": "time 09:30",
    r"\bh:mm\b": "time 9:30",
    r"\bhhmm\b": "time 0930",
}
_UNIT = r"milliseconds|seconds|minutes|hours|days|nights|weeks|months|years|ms|secs|mins|hrs"
_UNIT_IN_NAME = re.compile(
    rf"\b({_UNIT})\b|\b(?:duration|length|timeout|delay|interval|time) (s|sec|min|h|hr)$"
)
_UNIT_IN_DESCRIPTION = re.compile(rf"(?:^|\b(?:in|number of|how many) |[(,] ?)({_UNIT})\b")
_WORD_OF_A_NAME = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ISO = re.compile(r"\biso\b|8601|3339")
_MOMENT = re.compile(r"\bdate(?:[ /-]?| and )time\b|\btimestamp\b")
_STARTS_WITH = (
    r"(?:(?:the|an?|iso|start|end|due|local) )*{}\b(?! ?(?:zone|range|format|frame|period))"
)
_PAST = re.compile(
    r"\b(?:birth|birthdate|born|dob|expense|purchased?|transaction|spent|paid|incurred|occurred"
    r"|happened|since|past|receipt)\b"
)
_HOUR_RULES = {
    r"\b(?:alarm|wake)\b": forms.AS_SAID,
    r"\b(?:dinner|evening)\b": forms.EVENING,
}


class Hint(NamedTuple):
    """What a JSON Schema says of an argument. For a list, it is what it says of the items."""

    name: str = ""
    description: str = ""
    type: str = ""
    format: str = ""


def notation(hint: Hint) -> str | None:
    """Returns the notation that a hint asks for. That an argument is a number asks for none.

    >>> notation(Hint("length", "The length in seconds", "integer"))
    'duration:seconds'
    """
    name, description = _name(hint), hint.description.lower()
    if hint.type in ("integer", "number"):
        return _numeric_notation(name, description)
    if hint.type == "string":
        return _FORMATS.get(hint.format) or _textual_notation(name, description)
    if hint.type:
        return None
    textual = _FORMATS.get(hint.format) or _textual_notation(name, description)
    return textual or _numeric_notation(name, description)


def hour_rule(hint: Hint) -> str:
    """Returns how the argument is likeliest to mean a bare hour."""
    words = f"{_name(hint)} {hint.description.lower()}"
    return next((rule for cue, rule in _HOUR_RULES.items() if re.search(cue, words)), forms.DAYTIME)


def direction(hint: Hint) -> str:
    """Returns whether the argument's dates are likelier to be in the future or in the past."""
    return forms.PAST if _PAST.search(f"{_name(hint)} {hint.description.lower()}") else forms.FUTURE


def _name(hint: Hint) -> str:
    """Returns "duration minutes" for `duration_minutes` and for `durationMinutes`."""
    return " ".join(_WORD_OF_A_NAME.findall(hint.name)).lower()


def _numeric_notation(name: str, description: str) -> str | None:
    if re.search(r"\b(?:cents|pence)\b", name) or re.search(r"\bin (?:cents|pence)\b", description):
        return "number:cents"
    if "age" in name.split():  # An age is mostly said without its unit.
        return None
    unit = _UNIT_IN_NAME.search(name) or _UNIT_IN_DESCRIPTION.search(description)
    return f"duration:{durations.UNITS[next(filter(None, unit.groups()))]}" if unit else None


def _textual_notation(name: str, description: str) -> str | None:
    words = f"{name} {description}"
    if (pattern := _DATE_PATTERN.search(description)) and (form := _date_notation(pattern)):
        return form
    is_duration = "duration" in name or description.startswith("duration")
    if is_duration and "hh:mm:ss" in description:
        return "duration:01:30:00"
    for cue, form in _TIME_PATTERNS.items():
        if re.search(cue, description):
            return form
    if "duration" in words and _ISO.search(words):
        return "duration:iso"
    if _MOMENT.search(words):
        return forms.MOMENT_WITH_OFFSET if "3339" in words else "date:%Y-%m-%dT%H:%M:%S"
    if re.search(r"date$|^date of\b", name) and not re.search(r"(?:up|candi|man|vali)date$", name):
        return "date:%Y-%m-%d"
    if re.search(r"\btime$", name) or re.match(_STARTS_WITH.format("time"), description):
        return "date:%Y-%m-%dT%H:%M:%S" if _ISO.search(words) else "time 09:30"
    is_iso_date = _ISO.search(words) and re.search(r"\bdate\b", words)
    if is_iso_date or re.match(_STARTS_WITH.format("date"), description):
        return "date:%Y-%m-%d"
    return None


def _date_notation(pattern: re.Match[str]) -> str | None:
    """Returns the notation that a description spells out, such as YYYY-MM-DD, if there is one."""
    form = "date:" + pattern["date"].replace("yyyy", "%Y").replace("mm", "%m").replace("dd", "%d")
    if pattern["joint"]:
        form += pattern["joint"].upper() + ("%H:%M:%S" if pattern["seconds"] else "%H:%M")
    if pattern["zone"]:
        form += "Z utc" if pattern["zone"] == "z" else "%z"
    return form if form in forms.FORMS else None
