"""Works out the English amounts that have a dozen or a fraction: "a million and a half"."""

import re
from collections.abc import Callable
from decimal import Decimal

_UNITS = {
    "dozen": 12,
    "hundred": 10**2,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_FRACTIONS = {
    "a half": Decimal("0.5"),
    "one half": Decimal("0.5"),
    "a quarter": Decimal("0.25"),
    "one quarter": Decimal("0.25"),
    "three quarters": Decimal("0.75"),
}
_UNIT = "|".join(_UNITS)
_FRACTION = "|".join(_FRACTIONS)
# "half a dozen", "a quarter of a million"
_PART_OF_UNIT = re.compile(
    rf"(?P<fraction>{_FRACTION}|half|quarter)(?: of a| a)? (?P<unit>{_UNIT})"
)
# "two and a half", "two and a half million"
_FRACTION_THEN_UNIT = re.compile(
    rf"(?P<count>.+) and (?P<fraction>{_FRACTION})(?: (?P<unit>{_UNIT}))?"
)
_DOZENS = re.compile(r"(?P<count>.+) dozen")

WORDS = re.compile(r"dozen|half|quarters?")


def value(text: str, plain: Callable[[str], Decimal | None]) -> Decimal | None:
    """Returns what a lower-case idiom comes to. `plain` reads the ordinary numbers in it."""
    text = re.sub(r"(?<=\w)-(?=[a-z])", " ", text)

    def count(said: str) -> Decimal | None:
        if dozens := _DOZENS.fullmatch(said):
            number = Decimal(1) if dozens["count"] == "a" else plain(dozens["count"])
            return None if number is None else number * _UNITS["dozen"]
        return plain(said)

    if idiom := _PART_OF_UNIT.fullmatch(text):
        fraction = _FRACTIONS.get(idiom["fraction"]) or _FRACTIONS[f"a {idiom['fraction']}"]
        return fraction * _UNITS[idiom["unit"]]
    if not (idiom := _FRACTION_THEN_UNIT.fullmatch(text)):
        return count(text)
    if (whole := count(idiom["count"])) is None:
        return None
    # The half in "a million and a half" is that of the unit before it.
    step = _UNITS.get(idiom["count"].split()[-1], 1)
    return (whole + _FRACTIONS[idiom["fraction"]] * step) * _UNITS.get(idiom["unit"], 1)
