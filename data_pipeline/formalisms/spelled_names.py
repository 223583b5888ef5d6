"""Quoted names word by word, so that a parser can copy a name that it has never seen."""

import dataclasses
import functools
import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from data_pipeline import text
from data_pipeline.formalisms.codec import Codec
from data_pipeline.formalisms.literals import quote, unquote

# With a space inside and no quote in front, these are neither words nor any formalism's tokens.
_CLOSER = "<end quote>"
_OPENERS = {
    "<single quote>": ("'", ""),
    "<double quote>": ('"', ""),
    "<padded single quote>": ("'", " "),
    "<padded double quote>": ('"', " "),
}


@dataclasses.dataclass(frozen=True)
class SpelledNames(Codec):
    """A quoted name becomes an opening quote, its words as a question has them, and a closing one.

    Entity markers stay whole, as does a name that its words, one space apart, would not restore.

    >>> SpelledNames("city[0-9]").encode(["'Port Vila'", "'city0'", "'Port-Vila'"])
    ['<single quote>', 'Port', 'Vila', '<end quote>', "'city0'", "'Port-Vila'"]
    """

    name: ClassVar[str] = "spelled_names"
    brackets: ClassVar[Mapping[str, str]] = dict.fromkeys(_OPENERS, _CLOSER)

    marker_pattern: str = ""

    def encode(self, tokens: Sequence[str]) -> list[str]:
        return [piece for token in tokens for piece in _spell(token, self.marker_pattern)]

    def decode(self, tokens: Sequence[str]) -> list[str]:
        decoded: list[str] = []
        start = None
        for token in tokens:
            if token == _CLOSER and start is not None:
                opener, *words = decoded[start:]
                decoded[start:], start = [_join(opener, words)], None
            else:
                start = len(decoded) if token in _OPENERS else start
                decoded.append(token)
        return decoded


@functools.lru_cache(maxsize=1 << 16)
def _spell(token: str, markers: str) -> tuple[str, ...]:
    name = unquote(token).strip() if token.startswith(("'", '"')) else ""
    if name and not re.fullmatch(markers, name):
        words = text.tokenize(name)
        for opener in _OPENERS:
            if _join(opener, words) == token:
                return opener, *words, _CLOSER
    return (token,)


def _join(opener: str, words: Sequence[str]) -> str:
    mark, padding = _OPENERS[opener]
    return quote(padding + " ".join(words) + padding, mark)
