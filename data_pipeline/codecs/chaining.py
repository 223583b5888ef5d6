"""Several codecs as one."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from data_pipeline.codecs.codec import Codec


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
