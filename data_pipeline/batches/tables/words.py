"""Cuts questions and headers into words, finely enough for any value to be a run of them."""

import functools
import re
import unicodedata

from data_pipeline.formalisms.literals import unquote
from data_pipeline.text import UNSPACED

_UNSPACED = re.compile(f"[{UNSPACED}]")
# This matches the shapes of characters, since `re` has no class for combining marks.
_WORD = re.compile(r"a[am]*|(?:0{1,3}(?:,000)+(?!0)|0+)(?:\.0+)?|[^ ]m*")


def spans(text: str) -> list[tuple[int, int]]:
    """Returns where each run of letters, each number and each other character starts and ends."""
    return [match.span() for match in _WORD.finditer("".join(map(_shape, text)))]


def normalize(word: str) -> str:
    """Returns the form that a model reads."""
    return unicodedata.normalize("NFKD", word).lower().strip()


def words(text: str) -> tuple[str, ...]:
    """Returns the normalised words.

    >>> words("Io's 1,821.6km (1610-11)")
    ('io', "'", 's', '1,821.6', 'km', '(', '1610', '-', '11', ')')
    """
    return tuple(normalize(text[start:end]) for start, end in spans(text))


@functools.lru_cache(maxsize=1 << 16)
def header_words(column_token: str) -> tuple[str, ...]:
    """Returns the words of a column's name. There is always at least one."""
    return words(normalize(unquote(column_token)).replace("_", " ")) or ("column",)


@functools.cache
def _shape(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] == "M" or character in "\u200c\u200d":
        return "m"
    if category[0] == "Z" or category in ("Cc", "Cf"):
        return " "
    if category[0] == "L" and not _UNSPACED.match(character):
        return "a"
    if category == "Nd":
        return "0"
    return character if character in ".," else "x"
