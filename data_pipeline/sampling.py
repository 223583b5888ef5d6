"""A sample of many pairs that needs no seed."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def evenly_spaced(items: Sequence[T], most: int) -> Sequence[T]:
    """Returns every nth item, for an n that leaves no more than `most`.

    >>> evenly_spaced("abcdefg", 3)
    'adg'
    """
    return items[:: len(items) // most + 1]
