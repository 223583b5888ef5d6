"""Reads a number with its sign, scale and currency. text2num reads those written in words."""

import decimal
import re

from data_pipeline.values import idioms

LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt")
FORMS = ("number", *(f"number:{form}" for form in ("short", ".0", ".00", "cents", "fraction")))

_CURRENCY = r"(?:(?:us|[acr])?\$|[€£¥₹₩₽]|usd|eur|gbp|chf|jpy|inr|dollars?|euros?|bucks)"
_SIGN = r"(?:minus|negative|moins|menos?)"
_PERCENT = r"(?:%|per ?cent)"
_SCALES = {"k": 3, "m": 6, "mn": 6, "mm": 6, "b": 9, "bn": 9}
_AMOUNT = re.compile(
    rf"""(?: (?P<sign>-|{_SIGN}\ ) | \+ )?
    (?: (?P<currency>{_CURRENCY})\ ? (?P<late_sign>-)? )?
    (?P<digits>\.?\d(?:[\d,.]*\d)?)
    (?: (?P<ordinal>st|nd|rd|th|er|ème|[ºª]) | (?P<letters>k|m[nm]?|bn?|\ k|\ bn)
      | \ 1(?P<zeros>0{{2,}}) )?
    (?: \ ?(?P<percent>{_PERCENT}) | \ ?{_CURRENCY} )?""",
    re.VERBOSE,
)
_DIGITS = re.compile(r"(?:[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+|\d*)(?:\.\d+)?")
_SWAPPED = str.maketrans(",.", ".,")
# What text2num leaves of "a hundred" and "nineteen ninety".
_LEFTOVERS = {r"\ba (?=1\d\d)": "", r"^(19|20) (\d\d)$": r"\1\2"}
_AROUND_AN_IDIOM = re.compile(
    rf"((?:-|{_SIGN} )?(?:{_CURRENCY} ?)?)(.+?)( ?(?:{_PERCENT}|{_CURRENCY})|)"
)
_GROUPS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\s\d{3})+(?!\d)")
# Spaces that do not break are made for grouping, and no number of its own starts with a zero.
_SURELY_GROUPED = re.compile(r"[\u00a0\u2009\u202f]|\s0")
# The singular starts another noun: "5 100 dollar bills".
_PRICE = re.compile(rf".*{_CURRENCY}(?<!dollar)(?<!euro)(?:$| ?-?\d.*)")
# The words that may stand in an amount without being numbers.
PARTS = re.compile(rf"{_CURRENCY}|{_SIGN}|percent|cent|point|komma|virgule|coma")


def in_digits(text: str, language: str) -> str:
    """Returns lower-case text with its number words, English or of `language`, as digits."""
    if not any(map(str.isalpha, text)):
        return text
    from text_to_num import alpha2digit

    if language != "en" and (converted := alpha2digit(text, language, 0)) != text:
        return converted
    is_vague = re.search(r"(?:hundred|thousand|illion)s", text)
    return text if is_vague else alpha2digit(text, "en", 0)


def has_currency(text: str) -> bool:
    """Returns whether a text has the sign or the name of a currency."""
    return bool(re.search(_CURRENCY, text.lower()))


def without_group_spaces(text: str, *, always: bool) -> str:
    """Closes up "1 000". Unless `always`, it leaves what may be two numbers, such as "5 100"."""
    groups = _GROUPS.search(text)
    if groups and (always or _SURELY_GROUPED.search(groups[0]) or _PRICE.fullmatch(text)):
        return text.replace(groups[0], "".join(groups[0].split()), 1)
    return text


def forms(text: str, language: str, *, decimal_comma: bool) -> dict[str, str]:
    """Returns the number that a lower-case text says, in each form that can hold it."""

    def plain(said: str) -> decimal.Decimal | None:
        number = _plain_forms(said, language, decimal_comma).get("number")
        is_bare = not re.search(rf"{_CURRENCY}|{_PERCENT}|\d(?:st|nd|rd|th)", in_digits(said, "en"))
        return decimal.Decimal(number) if number and is_bare else None

    text = re.sub("[−–]", "-", text)
    if idioms.WORDS.search(text) and (parts := _AROUND_AN_IDIOM.fullmatch(text)):
        before, idiom, after = parts.groups()
        if (value := idioms.value(idiom, plain)) is None:
            return {}
        return _plain_forms(f"{before}{_scaled(f'{value:f}', 0)}{after}", language, False)
    return _plain_forms(text, language, decimal_comma)


def _plain_forms(text: str, language: str, decimal_comma: bool) -> dict[str, str]:
    written = in_digits(text, language)
    if written != text:
        for leftover, digits in _LEFTOVERS.items():
            written = re.sub(leftover, digits, written)
    if not (amount := _AMOUNT.fullmatch(written)):
        return {}
    letters, zeros = (amount["letters"] or "").strip(), amount["zeros"] or ""
    if zeros and f" 1{zeros}" in text:  # Two numbers.
        return {}
    spellings = [amount["digits"], amount["digits"].translate(_SWAPPED)]
    digits = next(filter(_DIGITS.fullmatch, spellings[:: -1 if decimal_comma else 1]), "")
    if not digits or (letters == "mm" and not amount["currency"]):
        return {}
    sign = "-" if amount["sign"] or amount["late_sign"] else ""
    digits = sign + digits.replace(",", "")
    scale = _SCALES.get(letters, len(zeros))
    short = _scaled(digits, scale)
    if amount["percent"]:
        return {"number:fraction": _scaled(digits, scale - 2)} | _padded(short, short)
    # Typed zeros may matter, as in the code 02134 and the version 3.10.
    return _padded(digits if not scale and re.match(r"-?[0-9]", digits) else short, short)


def _padded(typed: str, short: str) -> dict[str, str]:
    whole, _, fraction = short.partition(".")
    return {
        "number": typed,
        "number:short": short,
        "number:.0": f"{whole}.{fraction:0<1}",
        "number:.00": f"{whole}.{fraction:0<2}",
        "number:cents": _scaled(short, 2),
    }


def _scaled(digits: str, exponent: int) -> str:
    """Returns digits × 10^exponent, exactly, and with no zero to spare."""
    text = f"{decimal.Decimal(f'{digits}E{exponent}'):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
