"""Reads dates and months. Nothing here depends on today's date.

The common English shapes are read directly, and the rest by dateparser, which is slow to load.
"""

import datetime
import functools
import importlib
import re
import threading
from typing import Any

from data_pipeline.values import amounts, centuries

MOMENT_PATTERNS = ("%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M")
DAY_PATTERNS = ("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y")
# The formats for what a text says, of year, month, day and time. None drops a part.
_FORMATS = {
    "ymdt": (*MOMENT_PATTERNS, "%Y-%m-%dT%H:%M:%SZ"),
    "ymd": (*DAY_PATTERNS, *MOMENT_PATTERNS, "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d 23:59:59"),
    "ym": ("%Y-%m", "%Y/%m", "%Y%m", "%m/%Y", "%Y-%m-01"),
    "md": ("%m-%d", "%m/%d", "%d/%m"),
    "m": ("%m", "%-m", "%B"),
}
FORMS = tuple(
    dict.fromkeys(f"date:{pattern}" for patterns in _FORMATS.values() for pattern in patterns)
)

_MONTHS = """january february march april may june july august september october november
    december""".split()  # noqa: SIM905
MONTH_NUMBERS = {
    name: number for number, month in enumerate(_MONTHS, start=1) for name in (month, month[:3])
} | {"sept": 9}
# What a date lacks is taken from here. It is a leap year that no question is about.
_BASE = datetime.datetime(1004, 1, 1)
_CLOCK = r"(?:,? |t)(?:at )?(?:\d\d?(?::\d\d){0,2} ?[ap]\.?m\.?|\d\d?(?::\d\d){1,2}z?|noon)"
_TIMED = re.compile(rf"(.*?\d)(?P<clock>{_CLOCK})?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)")
_YEAR_FIRST = re.compile(r"\d{4}([-/.])(?:0?\d|1[0-2])\1\d\d?")
_NUMERIC_MONTH = re.compile(r"[12]\d{3}[-/]\d\d|\d\d?/[12]\d{3}")
# With the month's name as M, a day as D and a year as Y.
_NAMED = re.compile(r"DMY?|MDY?|YMD|MY?")
_MONTH_NAME = r"[^\W\d]+\.?"
# A year of two digits is joined on as the other parts are, or has an apostrophe.
_SHORT_YEAR = re.compile(
    rf"""(?: \d\d?(?P<a>[-/.])\d\d?(?P=a)                       # 8/14/62
           | \d\d?(?P<b>[-/.]?){_MONTH_NAME}(?P=b)              # 15-jan-84, 15jan84
           | {_MONTH_NAME}(?P<c>[-/.])\d\d?(?P=c)               # jan-15-84
           | .*[^\W\d].*\ (?=['’])                              # 15 jan '84
         ) (?P<year>['’]?\d\d)""",
    re.VERBOSE,
)
# After a space, it must be a number that no day is written as: "15 jan 84", "jan 15, 05".
_LOOSE_YEAR = re.compile(
    rf"(?:(?:the )?\d\d?(?: of| de)? {_MONTH_NAME}|{_MONTH_NAME} \d\d?),? "
    r"(?P<year>0\d|3[2-9]|[4-9]\d)"
)
_SHORT_YEAR_FIRST = re.compile(r"(?P<year>3[2-9]|[4-9]\d)([-/.])\d\d?\2\d\d?")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|[ºª])\b")
_DAY, _MONTH, _YEAR = r"(?P<day>[0-9]{1,2})", r"(?P<month>[a-z]+)", r"(?P<year>[12][0-9]{3})"
_COMMON_SHAPES = (
    re.compile(rf"{_DAY}(?: of)? {_MONTH}(?:,? {_YEAR})?"),
    re.compile(rf"{_MONTH}(?:(?:\.| the)? {_DAY})?(?:,? {_YEAR})?"),
    re.compile(rf"{_YEAR}[-/](?P<month>[0-9]{{1,2}})(?:[-/]{_DAY})?"),
)
_NUMERIC_SHAPES = {
    "MDY": re.compile(rf"(?P<month>[0-9]{{1,2}})[-/.]{_DAY}[-/.]{_YEAR}"),
    "DMY": re.compile(rf"{_DAY}[-/.](?P<month>[0-9]{{1,2}})[-/.]{_YEAR}"),
}
_LINKING_WORDS = {"of", "the", "de", "del"}
_LOCK = threading.Lock()  # dateparser changes its settings while it works.


@functools.cache
def month_names(language: str) -> frozenset[str]:
    """Returns the English names of the months and those of `language`, short ones included."""
    if language == "en":
        return frozenset(MONTH_NUMBERS)
    module = "dateparser.data.date_translation_data.{}".format
    locales = (importlib.import_module(module(code)).info for code in ("en", language))
    return frozenset(name.lower() for names in locales for m in _MONTHS for name in names[m])


def orders(text: str) -> tuple[str, ...]:
    """Returns the orders that a date such as 03/04/2031 can be read in, the likelier first."""
    if not (date := _YEAR_LAST.match(text)):
        return ()
    first, second = int(date[1]), int(date[3])
    possible = []
    if first <= 12 and first != second:
        possible.append("MDY")
    if second <= 12:
        possible.append("DMY")
    return tuple(reversed(possible) if date[2] == "." else possible)


def forms(text: str, language: str, order: str, first_year: int) -> dict[str, str]:
    """Returns the date that a lower-case text says, in each form that holds all its parts."""
    # A month may be spelled as a number is: "sept" in French, "dez" in Portuguese.
    stretches = re.split(r"([^\W\d]+)", text)
    months = [i for i, word in enumerate(stretches) if word in month_names(language)]
    for month in reversed(months):
        before, after = "".join(stretches[:month]), "".join(stretches[month + 1 :])
        before, after = (amounts.in_digits(side, language) for side in (before, after))
        if date := _forms(before + stretches[month] + after, language, order, first_year):
            return date
    return {} if months else _forms(amounts.in_digits(text, language), language, order, first_year)


def has_loose_year(text: str, language: str) -> bool:
    """Returns whether a date ends in two digits that may be another number: "15 jan 84"."""
    spellings = text, amounts.in_digits(text, language)
    return any(_LOOSE_YEAR.fullmatch(_ORDINAL.sub("", spelling)) for spelling in spellings)


def _with_full_year(day: str, first_year: int) -> str:
    for pattern in (_SHORT_YEAR_FIRST, _SHORT_YEAR, _LOOSE_YEAR):
        if date := pattern.fullmatch(day):
            year = centuries.full_year(int(date["year"][-2:]), first_year)
            return f"{day[: date.start('year')]}{year}{day[date.end('year') :]}"
    return day


def _forms(text: str, language: str, order: str, first_year: int) -> dict[str, str]:
    text = _ORDINAL.sub("", text)
    timed = _TIMED.fullmatch(text)
    day, clock = (timed[1], timed["clock"] or "") if timed else (text, "")
    day = _with_full_year(day, first_year)
    text, parts = day + clock, _parts(day, language) + ("t" if clock else "")
    if parts not in _FORMATS:
        return {}
    possible = orders(text) or ("YMD" if text[:4].isdigit() else "MDY",)
    order = order if order in possible else possible[0]
    date = _common_date(text, order) if language == "en" else None
    date = date or _parsed_date(text, language, order, parts)
    if not date or date.year < 1000 or (date.year != _BASE.year) != ("y" in parts):
        return {}
    # Not every platform knows `%-m`, and `%B` would follow the locale.
    portable = {"%-m": str(date.month), "%B": _MONTHS[date.month - 1].title()}
    return {
        f"date:{pattern}": portable.get(pattern) or date.strftime(pattern)
        for pattern in _FORMATS[parts]
    }


def _common_date(text: str, order: str) -> datetime.datetime | None:
    """Returns what dateparser would for a valid date in a common shape, such as "14 may 2031"."""
    shapes = (*_COMMON_SHAPES, _NUMERIC_SHAPES.get(order, _NUMERIC_SHAPES["MDY"]))
    date = next(filter(None, (shape.fullmatch(text) for shape in shapes)), None)
    if not date:
        return None
    try:
        month = MONTH_NUMBERS.get(date["month"]) or int(date["month"])
        return datetime.datetime(int(date["year"] or _BASE.year), month, int(date["day"] or 1))
    except ValueError:
        return None


def _parsed_date(text: str, language: str, order: str, parts: str) -> datetime.datetime | None:
    with _LOCK:
        result = _parser(language, order).get_date_data(text.replace(".m.", "m"))
    return result.date_obj if (result.period in ("day", "time")) == ("d" in parts) else None


def _parts(text: str, language: str) -> str:
    """Says what a text gives, if it has the shape of a date. dateparser reads almost anything."""
    if _YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text):
        return "ymd"
    if _NUMERIC_MONTH.fullmatch(text):
        return "ym"
    words = re.findall(r"\d+|[^\d\s,./-]+", text)
    if not text[:1].isalnum() or {words[0], words[-1]} & _LINKING_WORDS:
        return ""
    if all(map(str.isdigit, words)):
        return ""

    def letter(word: str) -> str:
        if word.isdigit():
            return {1: "D", 2: "D", 4: "Y"}.get(len(word), "?")
        return "M" if word in month_names(language) else "" if word in _LINKING_WORDS else "?"

    shape = "".join(map(letter, words))
    if not _NAMED.fullmatch(shape):
        return ""
    return "".join(part for part in "ymd" if part.upper() in shape)


@functools.cache
def _parser(language: str, order: str) -> Any:
    from dateparser.date import DateDataParser

    settings = {
        "DATE_ORDER": order,
        "PARSERS": ["absolute-time"],
        "RELATIVE_BASE": _BASE,
        "RETURN_AS_TIMEZONE_AWARE": False,
        "TIMEZONE": "UTC",
    }
    languages = list(dict.fromkeys([language, "en"]))
    return DateDataParser(languages, use_given_order=True, settings=settings)
