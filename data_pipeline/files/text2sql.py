"""The text2sql-data format of Finegan-Dollak et al. 2018.

A file is a list of entries. Each holds one query with variables, and the sentences that ask it.
"""

import json
import pathlib
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from data_pipeline.errors import InputError
from data_pipeline.files.example import Example, Splits
from data_pipeline.files.rows import Row
from data_pipeline.formalisms.literals import fill_markers

_SIDES = ("train", "dev", "test")
_EXCLUDED = "exclude"
_JSON_NAMES: dict[type, str] = {str: "a string", list: "a list", dict: "an object"}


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


def read_entries(entries: list[dict], split: str, origin: str) -> tuple[Splits, int]:
    """Returns the file's own train, dev and test, and how many sentences it marks `exclude`.

    Variables that a sentence speaks stay markers, with their values in `Example.entities`. The
    others become literals. Of numbered cross-validation folds, the last is test and, if there are
    at least three, the one before it is dev. A side that the file does not use is empty.

    Args:
        entries: The file's content.
        split: "query" or "question".
        origin: The file's name, for error messages.
    """
    if split not in ("query", "question"):
        raise InputError(f"{origin} has a query split and a question split, but no {split} split")
    if not isinstance(entries, list):
        raise InputError(f"{origin}: expected a list of entries")
    labelled = [
        pair
        for number, entry in enumerate(entries, start=1)
        for pair in _read_entry(entry, split, f"{origin}, entry {number}")
    ]
    folds = sorted({label for label, _ in labelled if label.isdecimal()}, key=int)
    sides = dict.fromkeys(folds, "train") | {side: side for side in _SIDES}
    sides.update(zip(reversed(folds[1:]), ("test", "dev"), strict=False))
    splits: Splits = {side: [] for side in _SIDES}
    for label, example in labelled:
        if label != _EXCLUDED:
            splits[sides[label]].append(example)
    return splits, sum(label == _EXCLUDED for label, _ in labelled)


def _read_entry(entry: dict, split: str, origin: str) -> list[tuple[str, Example]]:
    queries = _field(entry, "sql", list, origin)
    if not queries or not isinstance(queries[0], str):
        raise InputError(f'{origin}: "sql" must start with a query')
    defaults = {
        _field(variable, "name", str, origin): _text(variable.get("example"))
        for variable in _field(entry, "variables", list, origin, optional=True)
    }
    labelled = []
    for number, sentence in enumerate(_field(entry, "sentences", list, origin), start=1):
        where = f"{origin}, sentence {number}"
        label = _label(entry if split == "query" else sentence, f"{split}-split", where)
        labelled.append((label, _example(sentence, queries[0].strip(), defaults, where)))
    return labelled


def _example(sentence: dict, query: str, defaults: dict[str, str], origin: str) -> Example:
    utterance = _field(sentence, "text", str, origin).strip()
    given = _field(sentence, "variables", dict, origin, optional=True)
    values = defaults | {name: text for name, value in given.items() if (text := _text(value))}
    words = set(re.findall(r"\w+", utterance))
    unspoken = {name: value for name, value in values.items() if name not in words}
    return Example(
        utterance,
        fill_markers(query, unspoken),
        template=query,
        entities=tuple(sorted(item for item in values.items() if item[0] in words)),
        origin=origin,
    )


def _label(record: dict, key: str, origin: str) -> str:
    label = _text(record.get(key)) if isinstance(record, dict) else ""
    if label not in (*_SIDES, _EXCLUDED) and not label.isdecimal():
        raise InputError(
            f'{origin}: "{key}" must be train, dev, test, exclude or a fold number, not "{label}"'
        )
    return label


def _field(record: Any, key: str, kind: type, origin: str, *, optional: bool = False) -> Any:
    if not isinstance(record, dict):
        raise InputError(f'{origin}: expected an object with "{key}"')
    value = record.get(key, kind() if optional else None)
    if not isinstance(value, kind):
        raise InputError(f'{origin}: "{key}" must be {_JSON_NAMES[kind]}')
    return value


def _text(value: object) -> str:
    return "" if value is None else str(value)
