"""Reads lengths of time, such as "an hour and a half", and writes them in any unit."""

import functools
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from data_pipeline.text import Extent
from data_pipeline.values import amounts
from data_pipeline.values.neighbours import Setting
from data_pipeline.values.numerals import CARDINALS
from data_pipeline.values.scanning import FoldedRequest, any_of

_DAY = 86_400
_MILLISECONDS = {
    "weeks": 7000 * _DAY,
    "days": 1000 * _DAY,
    "hours": 3_600_000,
    "minutes": 60_000,
    "seconds": 1000,
    "milliseconds": 1,
}
_MONTHS = {"years": 12, "months": 1}
_LARGEST_FIRST = (*_MONTHS, *_MILLISECONDS)
_SPELLINGS = {
    "years": "year years yr yrs",
    "months": "month months",
    "weeks": "week weeks wk wks w fortnight fortnights",
    "days": "day days night nights d",
    "hours": "hour hours hr hrs h",
    "minutes": "minute minutes min mins m",
    "seconds": "second seconds sec secs s",
    "milliseconds": "millisecond milliseconds ms",
}
UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_WORDED_COUNTS = {
    **dict.fromkeys(("a", "an", "another", "a single"), Fraction(1)),
    **dict.fromkeys(("a couple", "a couple of", "couple", "couple of"), Fraction(2)),
    **dict.fromkeys(("half", "a half", "half a", "half an", "half of an", "½"), Fraction(1, 2)),
    **dict.fromkeys(("quarter", "a quarter", "quarter of an", "a quarter of an"), Fraction(1, 4)),
    **dict.fromkeys(("three quarters of an", "three quarter"), Fraction(3, 4)),
}
_PARTS = {"half": Fraction(1, 2), "quarter": Fraction(1, 4), None: Fraction(0)}
_NUMERAL = any_of([*CARDINALS, "dozen"])
_UNIT = any_of(UNITS)
_TERM = re.compile(
    rf"""(?<![\d.])(?:(?<![^\W\d])|(?=\d))
    (?P<count> (?:\d{{1,6}}\ )? [1-3]/[2-4] | \d{{1,6}}\ ?½ | \d{{1,12}}(?:[.,]\d{{1,6}}){{0,2}}
      | \.\d{{1,6}} | (?:a\ )? {_NUMERAL} (?:(?:[ -]|\ and\ |\ point\ ){_NUMERAL}){{0,7}}
      | {any_of(count.replace(" ", "[ -]") for count in _WORDED_COUNTS)} )
    (?: [ -]and[ -]a[ -](?P<part>half|quarter) )?
    (?: (?:[ -]|(?<=\d)) (?:(?:more|extra|full|whole)\ )? ) (?P<unit>{_UNIT}) (?![^\W\d])
    (?: \ and\ a\ (?P<late_part>half|quarter)\b (?![ -]{_UNIT}\b) )?""",
    re.VERBOSE,
)
_VULGAR = re.compile(r"(?:(\d+) ?)??(\d/\d)")
_JOINERS = frozenset({"", " ", ", ", " and ", ", and "})
# The minutes of "1h30" and "an hour fifteen" need no unit.
_BARE_REST = re.compile(r" ?(?P<count>[0-5]\d|ten|fifteen|twenty|thirty|forty[ -]five|forty)\b")
_NEXT_SMALLER = {"hours": "minutes", "minutes": "seconds"}


class Duration(NamedTuple):
    """A length of time in a request.

    Attributes:
        counts: How many of each unit were said, the largest unit first.
    """

    span: Extent
    counts: tuple[tuple[str, Fraction], ...]

    @property
    def months(self) -> Fraction:
        """The part that is in months and years, which have no fixed number of days."""
        return Fraction(sum(_MONTHS[unit] * n for unit, n in self.counts if unit in _MONTHS))

    @property
    def milliseconds(self) -> int:
        """The rest of the length."""
        sizes = _MILLISECONDS
        return sum(round(sizes[unit] * n) for unit, n in self.counts if unit in sizes)

    @property
    def is_in_days(self) -> bool:
        """Whether it counts whole days or larger units, so that it can lead to a date."""
        is_whole = self.months.denominator == 1 and self.milliseconds % (1000 * _DAY) == 0
        return is_whole and self.counts[-1][0] in ("days", "weeks", *_MONTHS)


def find(request: FoldedRequest, *, decimal_comma: bool = False) -> list[Duration]:
    """Returns the durations. Terms whose units get smaller are one, as in "1 hour 15 minutes".

    >>> [duration.milliseconds for duration in find(FoldedRequest(["2", " min", " 30", " sec"]))]
    [150000]
    """
    if UNITS.keys().isdisjoint(request.words):
        return []
    durations: list[Duration] = []
    for term in _terms(request, decimal_comma):
        if durations and _continues(request, durations[-1], term):
            head = durations.pop()
            term = Duration((head.span[0], term.span[1]), head.counts + term.counts)
        durations.append(term)
    return [_with_bare_rest(request, duration) for duration in durations]


def written(duration: Duration) -> Mapping[str, str]:
    """Returns a duration in each form that can hold it. Months are never turned into days.

    >>> forms = written(Duration((0, 2), (("minutes", Fraction(90)),)))
    >>> forms["duration:hours"], forms["duration:iso"], forms["duration:iso as said"]
    ('1.5', 'PT1H30M', 'PT90M')
    """
    months, milliseconds = duration.months, duration.milliseconds
    forms = {}
    if duration.counts[-1][0] in _MONTHS:
        forms = {
            unit: _decimal(months.numerator, months.denominator * size)
            for unit, size in _MONTHS.items()
        }
    elif not months:
        forms = {unit: _decimal(milliseconds, size) for unit, size in _MILLISECONDS.items()}
        if milliseconds % 1000 == 0:
            minutes, seconds = divmod(milliseconds // 1000, 60)
            forms["01:30:00"] = f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if months.denominator == 1:
        forms["iso"] = forms["iso as said"] = _iso(_carried(duration))
        units = dict(duration.counts)
        is_plain = "milliseconds" not in units and "weeks" not in units
        if is_plain and all(count.denominator == 1 for count in units.values()):
            forms["iso as said"] = _iso({unit: str(count) for unit, count in units.items()})
    return {f"duration:{name}": value for name, value in forms.items() if value}


def _terms(request: FoldedRequest, decimal_comma: bool) -> Iterator[Duration]:
    """Yields each count with its unit."""
    position = 0
    while term := _TERM.search(request.text, position):
        span, count = request.span(*term.span()), _count(term["count"], decimal_comma)
        is_letter = len(term["unit"]) == 1
        if not span or count is None or (is_letter and not term["count"][-1].isdigit()):
            position = term.start() + 1  # "between five and ten minutes" has a shorter count.
            continue
        count += _PARTS[term["part"]] + _PARTS[term["late_part"]]
        weeks_each = 2 if term["unit"].startswith("fortnight") else 1
        yield Duration(span, ((UNITS[term["unit"]], count * weeks_each),))
        position = term.end()


@functools.lru_cache(maxsize=1 << 12)
def _count(said: str, decimal_comma: bool) -> Fraction | None:
    if count := _WORDED_COUNTS.get(said.replace("-", " ")):
        return count
    if vulgar := _VULGAR.fullmatch(said.replace("½", " 1/2").replace("  ", " ")):
        return int(vulgar[1] or 0) + Fraction(vulgar[2])
    number = amounts.forms(said, "en", decimal_comma=decimal_comma).get("number:short")
    return Fraction(number) if number else None


def _continues(request: FoldedRequest, head: Duration, term: Duration) -> bool:
    larger, smaller = head.counts[-1][0], term.counts[0][0]
    gets_smaller = _LARGEST_FIRST.index(larger) < _LARGEST_FIRST.index(smaller)
    return gets_smaller and request.between(head.span, term.span) in _JOINERS


def _with_bare_rest(request: FoldedRequest, duration: Duration) -> Duration:
    unit = _NEXT_SMALLER.get(duration.counts[-1][0])
    rest = request.following(duration.span, _BARE_REST)
    if not unit or not rest:
        return duration
    span, count = request.widened(duration.span, rest), _count(rest["count"], False)
    is_attached = not rest[0].startswith(" ")
    if count is None or not (is_attached or Setting.of(request.words, *span).ends_a_phrase):
        return duration
    return Duration(span, (*duration.counts, (unit, count)))


def _decimal(numerator: int, denominator: int) -> str:
    """Returns a quotient to at most four places, or nothing if that would round it to zero."""
    whole, rest = divmod((20_000 * numerator + denominator) // (2 * denominator), 10_000)
    if numerator and not whole and not rest:
        return ""
    return f"{whole}.{rest:04}".rstrip("0").rstrip(".")


def _carried(duration: Duration) -> dict[str, str]:
    """Returns the counts with 90 minutes as an hour and 30. Hours stay hours: a day may have 25."""
    rest, months, largest = duration.milliseconds, int(duration.months), duration.counts[0][0]
    if largest == "weeks" and rest % _MILLISECONDS["weeks"] == 0:
        return {"weeks": str(rest // _MILLISECONDS["weeks"])}
    counts = {"years": str(months // 12), "months": str(months % 12)}
    has_days = largest in ("days", "weeks", *_MONTHS)
    for unit in ("days", "hours", "minutes") if has_days else ("hours", "minutes"):
        count, rest = divmod(rest, _MILLISECONDS[unit])
        counts[unit] = str(count)
    return counts | {"seconds": _decimal(rest, 1000)}


def _iso(counts: Mapping[str, str]) -> str:
    def joined(*units: str) -> str:
        said = (unit for unit in units if counts.get(unit, "0") != "0")
        return "".join(counts[unit] + unit[0].upper() for unit in said)

    days, time = joined("years", "months", "weeks", "days"), joined("hours", "minutes", "seconds")
    if time:
        return f"P{days}T{time}"
    return f"P{days}" if days else "PT0S"
