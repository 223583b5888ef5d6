"""Strings to ids and back."""

import dataclasses
import functools
from collections.abc import Iterable
from typing import Self

import numpy as np

# These ids have no spelling, so no user's word can collide with them.
PAD = 0  # Also the null tag.
UNKNOWN = 1
END = 2  # Also the decoder's first input.
RESERVED = 3


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """Numbers its entries from `RESERVED` up."""

    entries: tuple[str, ...]

    @classmethod
    def of(cls, sequences: Iterable[Iterable[str]]) -> Self:
        return cls(tuple(sorted({entry for sequence in sequences for entry in sequence})))

    @functools.cached_property
    def _ids(self) -> dict[str, int]:
        return {entry: number for number, entry in enumerate(self.entries, RESERVED)}

    def __len__(self) -> int:
        return RESERVED + len(self.entries)

    def __contains__(self, entry: str) -> bool:
        return entry in self._ids

    def encode(self, entries: Iterable[str | None]) -> np.ndarray:
        """Returns the ids, with `PAD` for None and `UNKNOWN` for a string that is no entry."""
        ids = [PAD if entry is None else self._ids.get(entry, UNKNOWN) for entry in entries]
        return np.array(ids, np.int32)

    def decode(self, ids: Iterable[int]) -> list[str | None]:
        """Returns the entries, with None for a reserved id."""
        return [self.entries[number - RESERVED] if number >= RESERVED else None for number in ids]
