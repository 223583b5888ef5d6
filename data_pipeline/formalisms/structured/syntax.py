"""Tokens to nested data and back. JSON is the part of this syntax that has no calls."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from data_pipeline import MeaningError
from data_pipeline.formalisms.frames import Value

MAX_DEPTH = 100
CLOSERS = {"(": ")", "[": "]", "{": "}"}
NAME = re.compile(r"[^\W\d]\w*(?:[.-]\w+)*")


class Invocation(NamedTuple):
    """The keys of positional arguments are "0", "1" and so on."""

    name: str
    arguments: dict[str, "Data"]


Data = Value | Invocation | list["Data"] | dict[str, "Data"]


class DataReader:
    """Reads data by recursive descent, or raises `MeaningError`.

    Attributes:
        values: Each value that was read, by the position of its token.
    """

    def __init__(
        self, tokens: Sequence[str], decode: Callable[[str], Value | None], *, has_calls: bool
    ) -> None:
        self.values: dict[int, Value] = {}
        self._tokens, self._decode, self._has_calls = [*tokens, "", ""], decode, has_calls
        self._at = self._depth = 0

    def meaning(self) -> Data:
        """Reads all the tokens. Calls in a row are a list."""
        if self._has_calls and self._next != "[":
            calls: list[Data] = [self._call()]
            while self._next:
                self._at += self._next in (";", ",")
                calls.append(self._call())
            return calls if len(calls) > 1 else calls[0]
        if self._next not in ("[", "{"):
            raise self._expected("'{' or '['")
        data: Data = [self._call() for _ in self._items("[")] if self._has_calls else self._data()
        if self._next:
            raise self._expected("the end")
        return data

    @property
    def _next(self) -> str:
        return self._tokens[self._at]

    def _data(self) -> Data:
        if self._next == "[":
            return [self._data() for _ in self._items("[")]
        if self._next == "{":
            return self._object()
        if self._has_calls and self._tokens[self._at + 1] == "(":
            return self._call()
        if (value := self._decode(self._next)) is None:
            raise self._expected("a value")
        self.values[self._at] = value
        self._at += 1
        return value

    def _object(self) -> dict[str, Data]:
        members: dict[str, Data] = {}
        for _ in self._items("{"):
            key = self._decode(self._next)
            if key is None or key.kind != "string" or key.text in members:
                raise self._expected("a new key in quotes")
            self._at += 1
            self._take(":")
            members[key.text] = self._data()
        return members

    def _call(self) -> Invocation:
        if not NAME.fullmatch(name := self._next):
            raise self._expected("the name of a call")
        self._at += 1
        arguments: dict[str, Data] = {}
        for _ in self._items("("):
            key, sign = self._tokens[self._at : self._at + 2]
            if sign == "=" and NAME.fullmatch(key) and key not in arguments:
                self._at += 2
            elif sign != "=" and next(reversed(arguments), "0").isdigit():
                key = str(len(arguments))
            else:
                raise self._expected("a new keyword argument")
            arguments[key] = self._data()
        return Invocation(name, arguments)

    def _items(self, opener: str) -> Iterator[None]:
        """Steps over a bracket and its commas, and yields wherever an item is to be read."""
        self._take(opener)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise MeaningError(f"brackets nest more than {MAX_DEPTH} deep")
        if self._next != CLOSERS[opener]:
            yield
            while self._next == ",":
                self._at += 1
                yield
        self._take(CLOSERS[opener])
        self._depth -= 1

    def _take(self, token: str) -> None:
        if self._next != token:
            raise self._expected(f"'{token}'")
        self._at += 1

    def _expected(self, what: str) -> MeaningError:
        rest = self._next[:40] or "the end"
        return MeaningError(f"expected {what} at token {self._at + 1}, found {rest}")


def spell(data: Data, encode: Callable[[Value], str]) -> list[str]:
    """Undoes `DataReader`. Positional arguments go first, and an invalid keyword is left out."""
    if isinstance(data, Value):
        return [encode(data)]
    if isinstance(data, list):
        return ["[", *joined([spell(item, encode) for item in data]), "]"]
    if isinstance(data, dict):
        members = [[encode(Value(key)), ":", *spell(item, encode)] for key, item in data.items()]
        return ["{", *joined(members), "}"]
    spelled = {key: spell(item, encode) for key, item in data.arguments.items()}
    positional = [spelled[key] for key in sorted(filter(str.isdecimal, spelled), key=int)]
    named = [[key, "=", *spelled[key]] for key in filter(NAME.fullmatch, spelled)]
    return [data.name, "(", *joined(positional + named), ")"]


def joined(parts: Sequence[list[str]], separator: Sequence[str] = ",") -> list[str]:
    """Returns the tokens of all parts, with those of `separator` between them."""
    return [token for part in parts for token in (*separator, *part)][len(separator) :]
