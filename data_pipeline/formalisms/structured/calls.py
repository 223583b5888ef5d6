"""Calls as Python writes them, nested or several in a row.

set_timer("ten minutes", silent=True); music.play(find(artists=["Ana", "Bo"]))
"""

import ast
import collections
import dataclasses
import itertools
import re
from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from data_pipeline.formalisms.frames import Frame
from data_pipeline.formalisms.spacing import mostly
from data_pipeline.formalisms.structured.notation import Structured
from data_pipeline.formalisms.structured.syntax import NAME, joined

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_OTHER_QUOTE = {'"': "'", "'": '"'}
# These read a meaning whose strings have been emptied.
_PYTHON = re.compile(r"[(,]\s*[a-z]\w*\s*=(?![=<])|\(\s*\)|\w\.\w+\s*\(|\b(True|False|None)\b|{")
_ATOM = re.compile(r"[(,]\s*[^\W\d][\w ]*[,)]|^\W*_?answer\b")
_NESTED = re.compile(r"\([^)]*\(")


@dataclasses.dataclass(frozen=True)
class Calls(Structured):
    """The roles of positional arguments are "0", "1" and so on.

    Attributes:
        mark: The quote mark.
        switches_mark: Whether the other mark is used where that saves an escape, as by `repr`.
        separator: What stands between calls in a row: ";", "," or "". "[" puts them in a list.
    """

    name: ClassVar[str] = "calls"
    token: ClassVar[re.Pattern[str]] = re.compile(rf"{_STRING}|[\w.+-]+|\S")
    constants: ClassVar[Mapping[str, bool | None]] = {
        **{"True": True, "False": False, "None": None},
        **{"true": True, "false": False, "null": None},
    }

    mark: str = '"'
    switches_mark: bool = False
    separator: str = ";"

    @classmethod
    def resembles(cls, meaning: str) -> bool:
        return "(" in meaning

    @classmethod
    def suits(cls, meanings: Sequence[str]) -> bool:
        """Prolog and FunQL parse too, but their arguments are atoms and other terms."""
        codes = [re.sub(_STRING, lambda string: 2 * string[0][0], meaning) for meaning in meanings]
        calls = terms = 0
        for code in codes:
            if _PYTHON.search(code):
                calls += 4  # Which no term has, whereas a call may well have a bare name.
            elif _ATOM.search(code) or (_NESTED.search(code) and '"' not in code):
                terms += 1
            else:
                calls += '"' in code or "'" in code
        return calls > terms

    def fit(self, meanings: Sequence[str]) -> Self:
        strings = self.strings(meanings)
        free = [token[0] for token, text in strings if "'" not in text and '"' not in text]
        mark = "'" if mostly(first == "'" for first in free) else '"'
        switched = [
            token[0] != mark
            for token, text in strings
            if mark in text and _OTHER_QUOTE[mark] not in text
        ]
        seen = collections.Counter(s for m in meanings for s in _separators(self.tokenize(m)))
        return dataclasses.replace(
            super().fit(meanings),
            mark=mark,
            switches_mark=mostly(switched) if switched else mark == "'",
            separator=max(seen, key=seen.__getitem__, default=self.separator),
        )

    def unframe(self, frame: Frame) -> list[str]:
        if frame.label or self.separator == "[" or len(frame.arguments) < 2:
            return super().unframe(frame)
        calls = [self.unframe(call) for _, call in frame.arguments if isinstance(call, Frame)]
        return joined(calls, self.separator)

    def is_literal(self, token: str) -> bool:
        return bool(NAME.fullmatch(token) or self.marker(token))

    def quote(self, text: str) -> str:
        other = _OTHER_QUOTE[self.mark]
        mark = (
            other if self.switches_mark and self.mark in text and other not in text else self.mark
        )

        def escape(character: str) -> str:
            if character in (mark, "\\"):
                return "\\" + character
            if self.escapes_unicode and 0x7F < ord(character) <= 0xFFFF:
                return f"\\u{ord(character):04x}"
            return (ascii if self.escapes_unicode else repr)(character)[1:-1]

        return mark + "".join(map(escape, text)) + mark

    def unquote(self, token: str) -> str | None:
        if len(token) < 2 or token[0] not in _OTHER_QUOTE:
            return None
        if "\\" not in token:
            return token[1:-1]
        # Python keeps the backslash of an unknown escape too, but warns.
        known = re.sub(r"""(\\[\\'"abfnrtvxuUN0-3])|\\""", lambda m: m[1] or "\\\\", token)
        try:
            return str(ast.literal_eval(known))
        except (SyntaxError, ValueError):
            return None


def _separators(tokens: Sequence[str]) -> list[str]:
    if tokens[:1] == ["["]:
        return ["["]
    separators, depth = [], 0
    for token, after in itertools.pairwise(tokens):
        depth += (token == "(") - (token == ")")
        if token == ")" and not depth:
            separators.append(after if after in (";", ",") else "")
    return separators
