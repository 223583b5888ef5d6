"""SQL in fewer tokens, with nothing left out: a table's alias is written in one step."""

import dataclasses
import re
from collections.abc import Sequence
from typing import ClassVar

from data_pipeline.formalisms.codec import Codec

_JOINED = re.compile(r"(?:, |AND |= )?(\w+) (?:AS \1 alias\d+|alias\d+ \.)")
_LENGTHS = (5, 4, 3)  # How many tokens it can match, longest first.


@dataclasses.dataclass(frozen=True)
class JoinedAliases(Codec):
    """A numbered alias is one token with its declaration, or with the dot before its column.

    A comma, `AND` or `=` in front belongs to that token too.

    >>> JoinedAliases().encode("TOWN alias0 . NAME FROM TOWN AS TOWN alias0".split())
    ['TOWN alias0 .', 'NAME', 'FROM', 'TOWN AS TOWN alias0']
    """

    name: ClassVar[str] = "joined_aliases"

    def encode(self, tokens: Sequence[str]) -> list[str]:
        encoded: list[str] = []
        for token in tokens:
            encoded.append(token)
            for length in _LENGTHS:
                if _JOINED.fullmatch(joined := " ".join(encoded[-length:])):
                    encoded[-length:] = [joined]
                    break
        return encoded

    def decode(self, tokens: Sequence[str]) -> list[str]:
        pieces = (token.split() if _JOINED.fullmatch(token) else [token] for token in tokens)
        return [piece for group in pieces for piece in group]
