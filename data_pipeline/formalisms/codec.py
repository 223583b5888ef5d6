"""What stands between a formalism's tokens and those that the parser writes."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar


@dataclasses.dataclass(frozen=True)
class Codec:
    """A reversible rewriting of meanings. This base class changes nothing."""

    name: ClassVar[str] = "identity"

    def encode(self, tokens: Sequence[str]) -> list[str]:
        """Returns what the parser writes for a well-formed meaning."""
        return list(tokens)

    def decode(self, tokens: Sequence[str]) -> list[str]:
        """Undoes `encode`. For any other tokens it does its best, and never raises."""
        return list(tokens)

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, **dataclasses.asdict(self)}


@dataclasses.dataclass(frozen=True)
class Chain(Codec):
    """Encodes with each codec in order, and decodes in reverse."""

    name: ClassVar[str] = "chain"
    codecs: tuple[Codec, ...]

    def encode(self, tokens: Sequence[str]) -> list[str]:
        for codec in self.codecs:
            tokens = codec.encode(tokens)
        return list(tokens)

    def decode(self, tokens: Sequence[str]) -> list[str]:
        for codec in reversed(self.codecs):
            tokens = codec.decode(tokens)
        return list(tokens)

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "codecs": [codec.to_json() for codec in self.codecs]}


def chain(codecs: Iterable[Codec]) -> Codec:
    """Returns the simplest codec that applies these in order."""
    active = tuple(codec for codec in codecs if codec != Codec())
    return Chain(active) if len(active) > 1 else next(iter(active), Codec())
