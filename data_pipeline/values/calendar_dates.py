"""Finds the dates that name their month. It picks the likely runs, and `dates` reads them."""

import datetime
import re
from collections.abc import Iterator, Mapping

from data_pipeline.text import Extent
from data_pipeline.values import Reader, dates, days
from data_pipeline.values.days import NamedDay
from data_pipeline.values.numerals import CARDINALS, ORDINALS, numerals
from data_pipeline.values.scanning import FoldedRequest, any_of

MONTH = any_of(dates.MONTH_NUMBERS)
_SMALL_ORDINAL = any_of(word for word, value in ORDINALS.items() if 1 <= value <= 30)
_SMALL_CARDINAL = any_of(word for word, value in CARDINALS.items() if 1 <= value <= 30)
ORDINAL_DAY = rf"(?:[0-3]?\d(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -])?{_SMALL_ORDINAL})"

_DAY = rf"(?:{ORDINAL_DAY}|[0-3]?\d(?!\d)|(?:(?:twenty|thirty)[ -])?{_SMALL_CARDINAL})"
_NO_CLOCK = r"(?![:\d]| ?[ap]\.?m\b| o'?clock)"
_NAMED_SHAPES = (
    re.compile(rf"(?<![:.\w])(?<!\bat ){_DAY}(?: of |[-/. ]?){MONTH}(?![a-z])"),
    re.compile(rf"\b(?:\d{{4}}[-/. ])?{MONTH}(?: the |\. |[-/. ]?){_DAY}\b{_NO_CLOCK}"),
    re.compile(rf"\b{MONTH}\b"),
)
_NUMERIC_SHAPE = re.compile(
    r"""(?<![\d/.-]) (?: \d{4}([-/.])\d\d?\1\d\d? | \d\d?([-/.])\d\d?\2(?:\d{4}|\d\d)
                       | [12]\d{3}[-/](?:0\d|1[0-2]) | \d\d?/[12]\d{3} ) (?!\d)""",
    re.VERBOSE,
)
# Without its year, such a date needs a preposition to tell it from a fraction.
_SLASHED_DAY = re.compile(r"(?<![\d/])(\d\d?)/(\d\d?)(?![\d/])")
_PREPOSITIONS = frozenset({"on", "for", "by", "from", "to", "until", "till", "since", "due"})
_YEAR = re.compile(
    rf"""(?: \.?,?\ (?:of\ )? | [-/.,]? )
    (?: (?P<full>(?:1[6-9]|2[01])\d\d | two\ thousand(?:\ and)?(?:[ -]{any_of(CARDINALS)}){{1,2}})
      | '?\d\d ) \b {_NO_CLOCK.replace(" ", "[ ]")}""",
    re.VERBOSE,
)
_NEARBY_YEAR = re.compile(r",? (?:of )?(?P<which>this|next|last) year\b")
_YEARS_ON = {"this": 0, "next": 1, "last": -1}
_ARTICLE = re.compile(r"\bthe $")


def find(reader: Reader, request: FoldedRequest, today: datetime.date | None) -> Iterator[NamedDay]:
    """Yields the dates and the months. One without its year gets the nearest, if today is known.

    >>> request = FoldedRequest(["2", " May"])
    >>> next(find(Reader(), request, datetime.date(2031, 6, 1))).dates[""]
    datetime.date(2032, 5, 2)
    """
    for span, stated in _stated_dates(reader, request):
        if request.words[span[0]] not in dates.MONTH_NUMBERS:
            span = request.widened(span, request.preceding(span, _ARTICLE))
        if day := stated.get("date:%Y-%m-%d"):
            date = datetime.date.fromisoformat(day)
            yield NamedDay(span, dict.fromkeys(days.STEPS, date), {"date:%Y-%m-%d": day})
        elif today and "date:%m-%d" in stated:
            yield _with_nearest_year(request, span, stated, today)
        elif "date:%Y-%m-%d %H:%M" not in stated:  # A date and its time are joined later.
            yield NamedDay(span, {}, stated)


def day_number(said: str) -> int:
    """Returns the number of a day that is said as digits or as an `ORDINAL_DAY`.

    >>> day_number("8th"), day_number("twenty-first")
    (8, 21)
    """
    words = re.findall(r"\d+|[a-z]+", said)
    return int(words[0]) if words[0].isdigit() else [*numerals(words, 0)][-1][1]


def _stated_dates(
    reader: Reader, request: FoldedRequest
) -> Iterator[tuple[Extent, Mapping[str, str]]]:
    """Yields each run that has the shape of a date, with no forms if it is not a valid one."""
    words = request.words
    if reader.language != "en":
        for span, forms in reader.find(words):
            if "number" not in forms and words[span[1] - 1].isalnum():
                yield span, forms
    elif not dates.MONTH_NUMBERS.keys().isdisjoint(words):
        for shape in _NAMED_SHAPES:
            for span, _ in request.matches(shape):
                yield _with_stated_year(reader, request, span)
    for span, _ in request.matches(_NUMERIC_SHAPE):
        forms = reader.read(words, span)
        yield span, {} if "number" in forms else forms
    for span, slashed in request.matches(_SLASHED_DAY):
        if request.word(span[0] - 1) in _PREPOSITIONS and dates.orders(f"{slashed[0]}/2000"):
            leap_day = dates.forms(f"{slashed[0]}/2000", "en", reader.date_order, reader.first_year)
            if leap_day:
                _, month, day = leap_day["date:%Y-%m-%d"].split("-")
                yield span, {"date:%m-%d": f"{month}-{day}"}


def _with_stated_year(
    reader: Reader, request: FoldedRequest, span: Extent
) -> tuple[Extent, Mapping[str, str]]:
    year = request.following(span, _YEAR)
    if year and (year["full"] or span[1] > span[0] + 1):
        longer = request.widened(span, year)
        forms = reader.read(request.words, longer)
        if forms or year["full"]:
            return longer, forms
    return span, reader.read(request.words, span)


def _with_nearest_year(
    request: FoldedRequest, span: Extent, stated: Mapping[str, str], today: datetime.date
) -> NamedDay:
    month, day = map(int, stated["date:%m-%d"].split("-"))
    if nearby := request.following(span, _NEARBY_YEAR):
        year = today.year + _YEARS_ON[nearby["which"]]
        return NamedDay(
            request.widened(span, nearby), days.each_way(lambda _: datetime.date(year, month, day))
        )
    nearest = days.each_way(
        lambda step: next(iter(days.occurrences(today, step, day, month)), None)
    )
    return NamedDay(span, nearest, stated)
