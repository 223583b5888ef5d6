"""Meanings with no known syntax: tokens between spaces.

TURN_LEFT WALK WALK
play artist "nina simone" volume 7
"""

import dataclasses
import re
from collections.abc import Sequence
from typing import ClassVar

from data_pipeline import MeaningError
from data_pipeline.formalisms.formalism import NUMBER, Formalism, check_length
from data_pipeline.formalisms.literals import escape, unescape
from data_pipeline.formalisms.tree import Leaf, Node, Role, Tree

STRING = re.compile(r'"(?:(?:[^"\\]|\\.)*|[^"]*)"(?!\S)')
_TOKEN = re.compile(rf"{STRING.pattern}|\S+")


@dataclasses.dataclass(frozen=True)
class Tokens(Formalism):
    """Strings, numbers and markers are entities. Any other token with a letter is a symbol."""

    name: ClassVar[str] = "tokens"

    def tokenize(self, meaning: str) -> list[str]:
        return _TOKEN.findall(meaning)

    def parse(self, meaning: str) -> Tree:
        tokens = self.tokenize(meaning)
        check_length(tokens)
        if not tokens:
            raise MeaningError("the meaning is empty")
        return Node(tuple(map(self._leaf, tokens)))

    def write(self, tokens: Sequence[str]) -> str:
        return " ".join(tokens)

    def constant(self, value: str, like: Leaf) -> str:
        value = escape(value, '"')
        if STRING.fullmatch(like.token):
            return f'" {value} "' if like.token.startswith('" ') else f'"{value}"'
        return value if value.split() == [value] else f'"{value}"'

    def _leaf(self, token: str) -> Leaf:
        if STRING.fullmatch(token):
            phrase = unescape(token[1:-1]).strip()
            return Leaf(token, Role.ENTITY, "string", phrase, is_marker=bool(self.marker(phrase)))
        if NUMBER.fullmatch(token):
            return Leaf(token, Role.ENTITY, "number", token)
        role = Role.SYMBOL if any(map(str.isalpha, token)) else Role.SYNTAX
        return self.marker(token) or Leaf(token, role)
