"""Strings to ids and back."""

import dataclasses
import functools
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

# These ids have no spelling, so no user's word can collide with them.
PAD = 0  # Also the null tag.
UNKNOWN = 1
END = 2  # Also the decoder's first input.
RESERVED = 3


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """Numbers its entries from `RESERVED` up. An example's `extra` entries come after them."""

    entries: tuple[str, ...]

    @classmethod
    def of(cls, sequences: Iterable[Iterable[str]]) -> Self:
        return cls(tuple(sorted({entry for sequence in sequences for entry in sequence})))

    @functools.cached_property
    def _ids(self) -> dict[str, int]:
        return {entry: number for number, entry in enumerate(self.entries, RESERVED)}

    @functools.cached_property
    def _by_id(self) -> tuple[str | None, ...]:
        return (*[None] * RESERVED, *self.entries)

    def __len__(self) -> int:
        return RESERVED + len(self.entries)

    def __contains__(self, entry: object) -> bool:
        return entry in self._ids

    def number(self, entry: str) -> int:
        """Returns an entry's id, or `UNKNOWN`."""
        return self._ids.get(entry, UNKNOWN)

    def encode(self, entries: Iterable[str | None], extra: Sequence[str] = ()) -> np.ndarray:
        """Returns the ids, with `PAD` for None and `UNKNOWN` for a string that is no entry.

        The `extra` entries, such as the words that one question offers to copy, are numbered last.
        """

        def number(entry: str) -> int:
            return self._ids.get(entry) or (
                len(self) + extra.index(entry) if entry in extra else UNKNOWN
            )

        return np.array([PAD if entry is None else number(entry) for entry in entries], np.int32)

    def decode(self, ids: Iterable[int], extra: Sequence[str] = ()) -> list[str | None]:
        """Returns the entries, with None for an id that has none."""
        entries, count = self._by_id, len(self)
        others = dict(enumerate(extra, count))
        return [entries[number] if number < count else others.get(number) for number in ids]
