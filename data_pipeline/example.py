"""The unit of data: an utterance and its meaning, as their source writes them."""

import contextlib
import dataclasses
import datetime
from collections.abc import Iterable

from data_pipeline.errors import InputError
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
        now: When the question was said, with a time zone or without, if that is known.
    """

    utterance: str
    meaning: str
    category: str = ""
    template: str = ""
    entities: tuple[tuple[str, str], ...] = ()
    origin: str = dataclasses.field(default="", compare=False)
    context: Table | None = None
    now: datetime.datetime | None = None


# "train", "dev" and one or more test sides, whose names start with "test".
Splits = dict[str, list[Example]]


def pair(origin: str, utterance: str, meaning: str, category: str = "") -> Example:
    """Returns the example in these cells, without the spaces around them."""
    # Only in the utterance: in a meaning, the kind of space may be part of a database value.
    utterance = utterance.replace("\N{NO-BREAK SPACE}", " ").strip()
    return Example(utterance, meaning.strip(), category.strip(), origin=origin)


def moment(given: object, name: str = "now") -> datetime.datetime:
    """Returns the time in a datetime, a date or a string in ISO 8601. A date means its midnight.

    >>> moment("2031-05-04")
    datetime.datetime(2031, 5, 4, 0, 0)
    """
    if isinstance(given, datetime.datetime):
        return given
    if isinstance(given, datetime.date):
        return datetime.datetime.combine(given, datetime.time())
    if isinstance(given, str):
        with contextlib.suppress(ValueError):
            return datetime.datetime.fromisoformat(given.strip().upper())
    raise InputError(
        f"{name} is {given!r:.60}, which is no time in ISO 8601. "
        "Write it as 2031-05-04, 2031-05-04T09:30:00 or 2031-05-04T09:30:00+02:00."
    )


def tables_of(examples: Iterable[Example]) -> list[Table] | None:
    """Returns each example's table, or None if they have none."""
    return [example.context for example in examples if example.context] or None
