"""What the reader of each format returns."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from data_pipeline.files.example import Example


@dataclasses.dataclass(frozen=True, slots=True)
class Row:
    """A pair, and the `source` from which its format can write it again."""

    example: Example
    source: Any


@dataclasses.dataclass(frozen=True, slots=True)
class BadRow:
    """A row that holds no pair. `problem` gives the cause and the remedy."""

    origin: str
    problem: str


# From a side's name and the sources of its rows to the text of each file, by file name.
Render = Callable[[str, Sequence[Any]], dict[str, str]]


def pair(origin: str, source: Any, utterance: str, meaning: str, category: str = "") -> Row:
    """Returns the row for these cells, without the spaces around them."""
    # Only in the utterance: in a meaning, the kind of space may be part of a database value.
    utterance = utterance.replace("\N{NO-BREAK SPACE}", " ").strip()
    return Row(Example(utterance, meaning.strip(), category.strip(), origin=origin), source)


def render_lines(suffix: str, header: Sequence[str] = ()) -> Render:
    """Returns the writer for rows whose source is their own text."""
    return lambda side, sources: {side + suffix: "\n".join([*header, *sources, ""])}
