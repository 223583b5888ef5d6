"""Numbers as people and spreadsheets write them in cells."""

import re
from collections.abc import Collection

_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_CURRENCIES = "$€£¥₹"
_NUMBER = re.compile(
    rf"""
    (?P<bracket>\()?                                       # An accountant's minus.
    (?P<sign>[-−–+]?) (?:[{_CURRENCIES}]\s?)? (?P<late_sign>[-−]?)
    (?P<digits>
        (?: [1-9]\d{{0,2}} (?:[,'’{_SPACES}]\d{{3}})+      # 1,234,567
          | [1-9]\d? (?:,\d\d)+ ,\d{{3}}                   # 12,34,567
          | \d+ | (?=\.\d)
        ) (?:\.\d+)? (?:[eE][-+]?\d{{1,3}})?
    )
    (?:\s?[%{_CURRENCIES}])? (?(bracket)\))
    """,
    re.VERBOSE,
)
_AMOUNT = re.compile(r"(?P<before>\D*?)\s*(?P<size>[-−]?\d(?:.*\d)?)\s*(?P<after>\D*)")
# What spreadsheets, R, pandas and database dumps write for a missing number.
_MISSING = re.compile(r"[-–—?]?|n/?a|nan|none|null|\\N|#N/A|#[A-Z/0]+[!?]", re.IGNORECASE)
_GROUPING = str.maketrans("", "", f",'’{_SPACES}")
_SWAP = str.maketrans(".,", ",.")
_MAX_INTEGER_DIGITS = 18  # What SQLite's integers always hold.


def is_number(text: str) -> bool:
    """Returns whether `parse` finds a number."""
    return bool(_NUMBER.fullmatch(text.strip()))


def is_missing(text: str) -> bool:
    """Returns whether a cell stands for no number, as "" and "N/A" do."""
    return bool(_MISSING.fullmatch(text.strip()))


def first(text: str) -> int | float | None:
    """Returns the number that a text spells, with either decimal mark, or else the first in it.

    >>> first("2,5"), first("-1,500m")
    (2.5, -1500)
    """
    match = _NUMBER.search(text)
    spellings = text, with_point(text), match[0] if match else ""
    return next((parse(spelling) for spelling in spellings if is_number(spelling)), None)


def parse(text: str) -> int | float | None:
    """Returns the number that a text with a decimal point spells, ignoring a currency or `%`.

    >>> parse("-$1,250"), parse("12.5 %"), parse("12-5")
    (-1250, 12.5, None)
    """
    if not (match := _NUMBER.fullmatch(text.strip())):
        return None
    digits = match["digits"].translate(_GROUPING)
    is_integer = digits.isdecimal() and len(digits) <= _MAX_INTEGER_DIGITS
    size = int(digits) if is_integer else float(digits)
    is_negative = match["bracket"] or match["sign"].strip("+") or match["late_sign"]
    return -size if is_negative else size


def amounts(texts: Collection[str]) -> dict[str, int | float | None] | None:
    """Returns the number of each text, if all are in one unit and have one decimal mark.

    >>> amounts(["1.200,00 zł", "95,50 zł"]), amounts(["1 km", "900 m"])
    ({'1.200,00 zł': 1200.0, '95,50 zł': 95.5}, None)
    """
    matches = {text: _AMOUNT.fullmatch(text.strip()) for text in texts if not is_missing(text)}
    if len({match and (match["before"], match["after"]) for match in matches.values()}) != 1:
        return None
    for respell in (str, with_point):
        sizes = {text: parse(respell(m["size"])) if m else None for text, m in matches.items()}
        if None not in sizes.values():
            return sizes
    return None


def with_point(text: str) -> str:
    """Respells a number that has a decimal comma: "1.234,5" becomes "1,234.5"."""
    return text.translate(_SWAP)
