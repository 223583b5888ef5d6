"""The text2sql-data format of Finegan-Dollak et al. 2018.

A file is a list of entries. Each holds one query with variables, and the sentences that ask it.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from data_pipeline import InputError
from data_pipeline.example import Example
from data_pipeline.files.rows import SIDES, FileContents, Row, values
from data_pipeline.files.user_file import UserFile
from data_pipeline.formalisms.literals import fill_markers

EXCLUDED = "exclude"

_JSON_NAMES: dict[type, str] = {str: "a string", list: "a list", dict: "an object"}


def fits(file: UserFile) -> bool:
    """Returns whether the file starts with a query and the sentences that ask it."""
    match file.is_json and file.json_rows[0]:
        case [Row(value={"sentences": _, "sql": _}), *_]:
            return True
    return False


def read_user_file(file: UserFile) -> FileContents:
    entries, _ = file.json_rows
    return FileContents(read(values(entries), file.split, str(file.path)), _render)


def read(entries: list[dict], split: str, origin: str) -> list[Row]:
    """Returns a row for each sentence, with its side in the "query" or "question" split.

    Variables that a sentence speaks stay markers, with their values in `Example.entities`. The
    others become literals. Of numbered cross-validation folds, the last is test and, if there are
    at least three, the one before it is dev.
    """
    if split not in ("query", "question"):
        raise InputError(f"{origin} has a query split and a question split, but no {split} split")
    rows = [
        row
        for number, entry in enumerate(entries, start=1)
        for row in _read_entry(entry, split, f"{origin}, entry {number}")
    ]
    folds = sorted({row.side for row in rows if row.side.isdecimal()}, key=int)
    sides = dict.fromkeys(folds, "train")
    sides.update(zip(reversed(folds[1:]), ("test", "dev"), strict=False))
    return [row._replace(side=sides.get(row.side, row.side)) for row in rows]


def _render(side: str, originals: Sequence[tuple[dict, dict]]) -> dict[str, str]:
    """Gathers sentences under their entries, with both split labels set to the new side."""
    entries: dict[int, dict[str, Any]] = {}
    for entry, sentence in originals:
        written = entries.setdefault(id(entry), entry | {"query-split": side, "sentences": []})
        written["sentences"].append(sentence | {"question-split": side})
    return {f"{side}.json": json.dumps(list(entries.values()), indent=4) + "\n"}


def _read_entry(entry: dict, split: str, origin: str) -> Iterator[Row]:
    queries = _field(entry, "sql", list, origin)
    if not queries or not isinstance(queries[0], str):
        raise InputError(f'{origin}: "sql" must start with a query')
    defaults = {
        _field(variable, "name", str, origin): _text(variable.get("example"))
        for variable in _field(entry, "variables", list, origin, optional=True)
    }
    for number, sentence in enumerate(_field(entry, "sentences", list, origin), start=1):
        where, key = f"{origin}, sentence {number}", f"{split}-split"
        example = _example(sentence, queries[0].strip(), defaults, where)
        label = _text((entry if split == "query" else sentence).get(key))
        if label not in (*SIDES, EXCLUDED) and not label.isdecimal():
            allowed = "train, dev, test, exclude or a fold number"
            raise InputError(f'{where}: "{key}" must be {allowed}, not "{label}"')
        yield Row(where, (entry, sentence), example, side=label)


def _example(sentence: dict, query: str, defaults: dict[str, str], origin: str) -> Example:
    utterance = _field(sentence, "text", str, origin).strip()
    given = _field(sentence, "variables", dict, origin, optional=True)
    variables = defaults | {name: text for name, value in given.items() if (text := _text(value))}
    words = set(re.findall(r"\w+", utterance))
    unspoken = {name: value for name, value in variables.items() if name not in words}
    return Example(
        utterance,
        fill_markers(query, unspoken),
        template=query,
        entities=tuple(sorted(item for item in variables.items() if item[0] in words)),
        origin=origin,
    )


def _field(record: Any, key: str, kind: type, origin: str, *, optional: bool = False) -> Any:
    if not isinstance(record, dict):
        raise InputError(f'{origin}: expected an object with "{key}"')
    value = record.get(key, kind() if optional else None)
    if not isinstance(value, kind):
        raise InputError(f'{origin}: "{key}" must be {_JSON_NAMES[kind]}')
    return value


def _text(value: object) -> str:
    return "" if value is None else str(value)
