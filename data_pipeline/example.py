"""The unit of data: an utterance and its meaning, as their source writes them."""

import dataclasses
from collections.abc import Iterable

from data_pipeline.table import Table


@dataclasses.dataclass(frozen=True)
class Example:
    """One (utterance, meaning) pair.

    Attributes:
        utterance: The question.
        meaning: Its meaning, in the corpus's own notation.
        category: A label to break scores down by.
        template: The corpus's own template, where it defines one.
        entities: (marker, value) pairs, where the corpus has put markers in place of names.
        origin: Where the pair was read, such as "pairs.tsv, line 7", for error messages.
        context: The table that the question is about, if it has its own.
    """

    utterance: str
    meaning: str
    category: str = ""
    template: str = ""
    entities: tuple[tuple[str, str], ...] = ()
    origin: str = dataclasses.field(default="", compare=False)
    context: Table | None = None


# "train", "dev" and one or more test sides, whose names start with "test".
Splits = dict[str, list[Example]]


def pair(origin: str, utterance: str, meaning: str, category: str = "") -> Example:
    """Returns the example in these cells, without the spaces around them."""
    # Only in the utterance: in a meaning, the kind of space may be part of a database value.
    utterance = utterance.replace("\N{NO-BREAK SPACE}", " ").strip()
    return Example(utterance, meaning.strip(), category.strip(), origin=origin)


def tables_of(examples: Iterable[Example]) -> list[Table] | None:
    """Returns each example's table, or None if they have none."""
    return [example.context for example in examples if example.context] or None
