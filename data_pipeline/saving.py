"""Turns dataclasses into what JSON can hold, and back, by their type annotations."""

from typing import Any, TypeVar

import cattrs

T = TypeVar("T")

# Without detailed validation, a damaged file raises a plain KeyError, TypeError or ValueError.
# Sets are sorted, so that a run always writes the same bytes.
_CONVERTER = cattrs.Converter(
    detailed_validation=False, unstruct_collection_overrides={frozenset: sorted}
)


def to_json(value: object) -> Any:
    """Returns a dataclass as a dictionary of its fields, at any depth."""
    return _CONVERTER.unstructure(value)


def from_json(saved: Any, kind: type[T]) -> T:
    """Undoes `to_json`. A field that was not saved takes its default.

    >>> from_json([["lake", 2]], tuple[tuple[str, int], ...])
    (('lake', 2),)
    """
    return _CONVERTER.structure(saved, kind)
