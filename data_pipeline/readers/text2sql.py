"""Files in the text2sql-data format, as rows that can be written back."""

import json
import pathlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from data_pipeline.readers.rows import Row


class _Source(NamedTuple):
    number: int
    entry: dict[str, Any]
    sentence: dict[str, Any]


def is_entry(value: Any) -> bool:
    """Returns whether a decoded JSON value is one query with the sentences that ask it."""
    return isinstance(value, dict) and "sentences" in value and "sql" in value


def read(
    path: pathlib.Path, entries: list[dict], split: str
) -> tuple[list[Row], dict[str, str], int]:
    """Returns the rows in the file's order, their sides by origin, and the count of `exclude`."""
    # Imported late so that the corpora, and what they import, are free to use `read_text`.
    from data_pipeline.corpora.text2sql import read_entries

    splits, excluded = read_entries(entries, split, str(path))
    sources = {
        f"{path}, entry {number}, sentence {position}": _Source(number, entry, sentence)
        for number, entry in enumerate(entries, start=1)
        for position, sentence in enumerate(entry["sentences"], start=1)
    }
    order = {origin: index for index, origin in enumerate(sources)}
    rows = [Row(example, sources[example.origin]) for side in splits.values() for example in side]
    rows.sort(key=lambda row: order[row.example.origin])
    sides = {example.origin: side for side, examples in splits.items() for example in examples}
    return rows, sides, excluded


def render(side: str, sources: Sequence[_Source]) -> dict[str, str]:
    """Gathers sentences under their entries, with both split labels set to the new side."""
    entries: dict[int, dict[str, Any]] = {}
    for number, entry, sentence in sources:
        written = entries.setdefault(number, entry | {"query-split": side, "sentences": []})
        written["sentences"].append(sentence | {"question-split": side})
    return {f"{side}.json": json.dumps(list(entries.values()), indent=4) + "\n"}
