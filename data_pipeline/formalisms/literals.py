"""Puts values into SQL so that they stay values, whatever characters they hold."""

import re
from collections.abc import Mapping

from data_pipeline.formalisms.formalism import NUMBER

STRING = r"""'(?:[^']|'')*'|"(?:[^"]|"")*\""""
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}
_ESCAPED = {spelled: character for character, spelled in _ESCAPES.items()}


def quote(value: str, mark: str = "'") -> str:
    """Returns the string literal for `value`."""
    return mark + value.replace(mark, 2 * mark) + mark


def unquote(literal: str) -> str:
    """Returns the value of a string literal."""
    return literal[1:-1].replace(2 * literal[0], literal[0])


def fill_markers(query: str, values: Mapping[str, str], mark: str = "") -> str:
    """Replaces each marker in `values`, bare or inside a string literal, by its value.

    A literal that has a marker gets the quotes `mark`, or else keeps its own.
    """

    def fill(match: re.Match[str]) -> str:
        text = match[0]
        if text[0] in "'\"":
            filled = re.sub(r"\w+", lambda word: values.get(word[0], word[0]), unquote(text))
            return text if filled == unquote(text) else quote(filled, mark or text[0])
        value = values.get(text)
        if value is None:
            return text
        return value if NUMBER.fullmatch(value) else quote(value)

    return re.sub(rf"{STRING}|\w+", fill, query) if values else query


def escape(value: str, marks: str = "") -> str:
    """Puts a backslash before each of `marks` and each backslash, and spells control characters."""

    def spell(match: re.Match[str]) -> str:
        if match[0] in f"\\{marks}":
            return f"\\{match[0]}"
        return _ESCAPES.get(match[0]) or f"\\u{ord(match[0]):04x}"

    return re.sub(rf"[\\{marks}\x00-\x1f\x7f-\x9f\u2028\u2029]", spell, value)


def unescape(text: str) -> str:
    """Undoes `escape`."""

    def read(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else _ESCAPED.get(match[0], match[0][1])

    return re.sub(r"\\(?:u([0-9a-f]{4})|.)", read, text, flags=re.DOTALL)
