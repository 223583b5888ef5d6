"""Finds the numbers of a request. It picks the likely runs, and `amounts` reads them."""

import re
from collections.abc import Iterator

from data_pipeline.values import Reader, amounts
from data_pipeline.values.forms import Mention
from data_pipeline.values.numerals import CARDINALS, ORDINALS
from data_pipeline.values.scanning import FoldedRequest

_MOST_PIECES = 16
_NUMBER_WORDS = frozenset({*CARDINALS, *ORDINALS, "dozen", "half", "quarter", "quarters"})
_OPENERS = frozenset({"a", "us", "c", "r", "point", "-", "−", "–", "+", "."})
_CLOSERS = frozenset({"st", "nd", "rd", "th", "k", "m", "mn", "mm", "b", "bn", "%", "º", "ª"})
_INNER_WORDS = frozenset({"and", "of", "per", "oh", ","})
_COUNTING_WORDS = {"once": "1", "single": "1", "twice": "2", "double": "2", "thrice": "3"}
_COUNTING_WORDS |= {"triple": "3", "couple": "2", "pair": "2", "dozen": "12"}
_COUNTING_PHRASE = re.compile(
    rf"\b(?:a )?(?P<word>{'|'.join(_COUNTING_WORDS)})"
    r"(?:(?<=couple)(?: of)? (?P<scale>dozen|hundred|thousand|million))?\b"
)
_MORE_DIGITS = re.compile(r"[,.]\d")


def find(reader: Reader, request: FoldedRequest) -> Iterator[Mention]:
    """Yields the numbers. The shorter of two that start together may be left out.

    >>> [number.forms["number"] for number in find(Reader(), FoldedRequest(["a", " pair"]))]
    ['2']
    """
    if reader.language == "en":
        yield from _english_numbers(reader, request)
    else:
        for span, forms in reader.find(request.words):
            if "number" in forms:
                yield Mention(span, "number", forms)
    if not _COUNTING_WORDS.keys().isdisjoint(request.words):
        for span, phrase in request.matches(_COUNTING_PHRASE):
            said = f"two {phrase['scale']}" if phrase["scale"] else _COUNTING_WORDS[phrase["word"]]
            yield Mention(span, "number", amounts.forms(said, "en", decimal_comma=False))


def _english_numbers(reader: Reader, request: FoldedRequest) -> Iterator[Mention]:
    """Takes the longest number that starts at each piece, from left to right."""
    is_numeral = [_is_numeral(request, position) for position in range(len(request.words))]
    start = 0
    while any(is_numeral[start : start + _MOST_PIECES]) or start + _MOST_PIECES < len(is_numeral):
        number = _longest_number(reader, request, is_numeral, start)
        if number:
            yield number
        start = number.span[1] if number else start + 1


def _longest_number(
    reader: Reader, request: FoldedRequest, is_numeral: list[bool], start: int
) -> Mention | None:
    words = request.words
    if not (is_numeral[start] or words[start] in _OPENERS or amounts.PARTS.fullmatch(words[start])):
        return None
    ends = []
    for position in range(start, min(start + _MOST_PIECES, len(words))):
        word = words[position]
        if is_numeral[position] or word in _CLOSERS or amounts.PARTS.fullmatch(word):
            if any(is_numeral[start : position + 1]):
                ends.append(position + 1)
        elif word not in _OPENERS and word not in _INNER_WORDS:
            break
    for end in reversed(ends):
        # The "1,2" of the list "1,2,3" is no number.
        if end > start + 1 and request.following((start, end), _MORE_DIGITS):
            continue
        forms = reader.read(words, (start, end))
        if "number" in forms and not _ends_a_list(request, start, end):
            return Mention((start, end), "number", forms)
    return None


def _ends_a_list(request: FoldedRequest, start: int, end: int) -> bool:
    """Returns whether digits are the "2,3" of "1,2,3"."""
    separator = request.word(start - 1)
    is_listed = separator in (",", ".") and request.word(start - 2).isdigit()
    if not is_listed or separator not in request.words[start:end]:
        return False
    return request.between((start - 2, start - 1), (start, end)) == separator


def _is_numeral(request: FoldedRequest, position: int) -> bool:
    word = request.words[position]
    if word == "second":  # It is a unit in "a thirty second timer" and "30 second".
        count = position - 2 if request.word(position - 1) == "-" else position - 1
        is_counted = request.word(count) in CARDINALS and request.word(count - 1) in ("a", "an")
        return not (is_counted or request.word(count).isdigit())
    return word.isdigit() or word in _NUMBER_WORDS
