"""What stands between a formalism's tokens and those that the parser writes."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self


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

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        """Builds the codec from its dataclass fields, as JSON holds them."""
        return cls(**fields)
