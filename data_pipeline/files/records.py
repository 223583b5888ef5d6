"""Rows with named fields, which JSON, tables and tagged text all become before they are pairs."""

import dataclasses
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from data_pipeline import InputError
from data_pipeline.example import Example, pair
from data_pipeline.files import columns as column_names
from data_pipeline.files.rows import Render, Row

Fields = dict[str, Any]

# The names of the fields in a file that gives them none.
UNNAMED = ("utterance", "meaning", "category")

_SAMPLE_SIZE = 100


@dataclasses.dataclass(frozen=True)
class Records:
    """The rows of one file.

    Attributes:
        header: The name of every field that some row has, as the file spells it.
        rows: Each value is the row's `Fields`, under their normalised names.
        render: Writes rows again in the file's format.
        columns: The fields that the user chose, if any.
    """

    header: Sequence[str]
    rows: Sequence[Row]
    render: Render
    columns: Sequence[str] = ()

    def first(self, names: Iterable[str]) -> str:
        """Returns the first of some normalised names that is in the header, or ""."""
        present = set(map(column_names.normalize, self.header))
        return next((name for name in names if name in present), "")

    def column(self, name: str) -> list[Any]:
        """Returns one field of each sound row, with None where it is missing."""
        return [row.value.get(name) for row in self.rows if not row.problem]

    def mostly(self, name: str, holds: Callable[[Any], object]) -> bool:
        """Returns whether something holds of a field in at least half of the first rows."""
        sample = [row.value.get(name) for row in self.rows[:_SAMPLE_SIZE] if not row.problem]
        return bool(sample) and 2 * sum(bool(holds(value)) for value in sample) >= len(sample)


def fields(items: Iterable[tuple[str, Any]]) -> Fields:
    """Returns fields under their normalised names. Of two with one name, an empty one yields."""
    named: Fields = {}
    for key, value in items:
        name = column_names.normalize(key)
        if not named.get(name):
            named[name] = value
        elif value and value != named[name] and column_names.is_known(name):
            raise InputError(f"there are two fields named {key!r}. Remove one of them.")
    return named


def text(row: Row, key: str) -> str:
    """Returns a field that must be a string."""
    value = row.value.get(column_names.normalize(key))
    if not isinstance(value, str):
        raise InputError(f"{key!r} is missing or not a string. Give it as a string.")
    return value


def example(row: Row, utterance: str, meaning: Any, category_key: str = "category") -> Example:
    """Returns the pair of a record. A meaning that is data is written as JSON."""
    written = meaning if isinstance(meaning, str) else json.dumps(meaning, ensure_ascii=False)
    category = row.value.get(column_names.normalize(category_key))
    return pair(row.origin, utterance, written, "" if category is None else str(category))
