"""Reads times of day, which people say in more ways than dateparser knows: "five thirty"."""

import re
from collections.abc import Callable, Iterator, Sequence

from data_pipeline.linking.numerals import ORDINALS, numerals
from data_pipeline.text import tokenize

_CLOCK = re.compile(r"(\d{1,2}?)(?:[:.]?(\d\d))?(?:([ap])\.?m)?")
_CLOCK_SUFFIX = re.compile(
    r"(?:o'?clock\b ?)?(?:(?P<letter>[ap])\.?m\.?|(?:in the|at) (?P<part>morning|afternoon|"
    r"evening|night)|(?P<noon>noon))?"
)
NAMED_HOURS = {"noon": 12, "noontime": 12, "midday": 12, "midnight": 0}
FORMS: dict[str, Callable[[int, int], str]] = {
    "time 930": lambda hour, minute: str(100 * hour + minute),
    "time 0930": "{:02}{:02}".format,
    "time 09:30": "{:02}:{:02}".format,
    "time 9:30": "{}:{:02}".format,
    "time 09:30:00": "{:02}:{:02}:00".format,
    "time 9:30 AM": lambda hour, minute: f"{hour % 12 or 12}:{minute:02} {'AP'[hour % 24 > 11]}M",
}


def forms(text: str) -> dict[str, str]:
    """Returns a time in each form. Where the half of the day is not said, its hour is kept."""
    words = tokenize(text.lower().replace("’", "'"))
    found = [(h, m) for end, h, m, _ in (times(words, 0) if words else ()) if end == len(words)]
    time = min(found, key=lambda time: not 1 <= time[0] <= 12, default=None)
    return {form: write(*time) for form, write in FORMS.items()} if time else {}


def _clock_faces(words: Sequence[str], start: int) -> Iterator[tuple[int, int, int, str]]:
    """Yields (end, hour, minute, "a" or "p" if attached) for "530pm", "5:30" or "five thirty"."""
    if clock := _CLOCK.fullmatch(words[start].rstrip(".")):
        yield start + 1, int(clock[1]), int(clock[2] or 0), clock[3] or ""
    for end, hour in numerals(words, start):
        if 1 <= hour <= 12 and words[end - 1] not in ORDINALS:
            yield end, hour, 0, ""
            yield from ((last, hour, m, "") for last, m in numerals(words, end) if m >= 10)


def times(words: Sequence[str], start: int) -> Iterator[tuple[int, int, int, str]]:
    """Yields (end, hour, minute, form), twice where the half of the day is not said."""
    if words[start] in NAMED_HOURS:
        yield start + 1, NAMED_HOURS[words[start]], 0, "time"
    for end, hour, minute, attached in _clock_faces(words, start):
        if hour > 24 or minute > 59:
            continue
        for last in range(end, min(end + 4, len(words)) + 1):
            if not (suffix := _CLOCK_SUFFIX.fullmatch(" ".join(words[end:last]))):
                continue
            half = attached or suffix["letter"] or suffix["part"] or suffix["noon"]
            if not 1 <= hour <= 12:
                yield last, hour, minute, "24-hour time"
            elif half:
                early = half in ("a", "morning") or (half == "night" and hour % 12 < 5)
                yield last, hour % 12 + (0 if early else 12), minute, "time"
            else:
                yield last, hour % 12, minute, "perhaps am"
                yield last, hour % 12 + 12, minute, "perhaps pm"
