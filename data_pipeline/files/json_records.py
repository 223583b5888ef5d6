"""JSON Lines and JSON arrays."""

import dataclasses
import json
import pathlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

from data_pipeline.errors import InputError
from data_pipeline.files import columns as column_names
from data_pipeline.files.rows import BadRow, Render, Row, pair, render_lines

_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclasses.dataclass(frozen=True, slots=True)
class Record:
    """One decoded value and its own text."""

    origin: str
    text: str
    value: Any


def is_json(path: pathlib.Path, text: str) -> bool:
    """Returns whether the file's name or its first characters say that it is JSON."""
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson") or bool(_START.match(text))


def decode(path: pathlib.Path, text: str) -> tuple[list[Record | BadRow], Render]:
    """Returns the items of an array or the lines of JSON Lines, and their writer."""
    first, _, rest = text.strip().partition("\n")
    # A lone "{" opens one indented object, and a first line that closes its "[" is a record.
    starts_objects = first.startswith("{") and first.strip() != "{"
    if starts_objects or (rest and isinstance(_record("", first), Record)):
        lines = enumerate(text.split("\n"), start=1)
        records = [_record(f"{path}, line {n}", line) for n, line in lines if line.strip()]
        return records, render_lines(".json" if path.suffix == ".json" else ".jsonl")

    try:
        is_array = isinstance(json.loads(text), list)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: {_problem(error)}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {_problem(error)}") from None
    if not is_array:
        raise InputError(
            f"{path} is not a JSON array. Save the pairs as an array, or as one object per line."
        )
    return list(_items(str(path), text)), _render_array


def rows(records: Sequence[Record | BadRow], columns: Sequence[str]) -> Iterator[Row | BadRow]:
    """Yields a row for each record."""
    values = [r.value for r in records if isinstance(r, Record) and _fields(r.value)]
    keys = _keys(values, columns, records[0].origin) if values else []
    for record in records:
        yield _row(record, keys) if isinstance(record, Record) else record


def _record(origin: str, line: str) -> Record | BadRow:
    try:
        return Record(origin, line, json.loads(line))
    except (ValueError, RecursionError) as error:
        return BadRow(origin, _problem(error))


def _problem(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg}, column {error.colno}). Correct it there."
    return "the JSON is nested too deeply or has too long a number. Remove that value."


def _items(name: str, text: str) -> Iterator[Record]:
    """Walks an array that is known to be valid, since `json.loads` gives no line numbers."""
    decoder = json.JSONDecoder()
    line, number, counted, end = 1, 0, 0, text.index("[") + 1
    while (gap := _BETWEEN_ITEMS.match(text, end)) and text[start := gap.end()] != "]":
        value, end = decoder.raw_decode(text, start)
        line, number, counted = line + text.count("\n", counted, start), number + 1, start
        yield Record(f"{name}, line {line}, item {number}", text[start:end], value)


def _render_array(side: str, sources: Sequence[str]) -> dict[str, str]:
    return {f"{side}.json": "[\n  " + ",\n  ".join(sources) + "\n]\n"}


def _fields(value: Any) -> dict[str, Any]:
    """Returns an object's fields. Those of an array are named by number, from 1."""
    if isinstance(value, list):
        return {str(number): item for number, item in enumerate(value, start=1)}
    return value if isinstance(value, dict) else {}


def _keys(values: Sequence[Any], columns: Sequence[str], origin: str) -> list[str]:
    """Returns the keys of the utterance, the meaning and any category."""
    keys: dict[str, str] = {}
    for value in values:
        for key, field in _fields(value).items():
            # A nested field cannot be a meaning, though Spider calls one "sql".
            if not isinstance(field, dict | list):
                keys.setdefault(column_names.normalize(key), key)
    header = list(keys.values())
    positions = column_names.find(header, columns, origin)
    if not positions and not columns and header == ["1", "2"]:
        return header
    if not positions:
        raise column_names.not_found(header, columns, origin)
    return [header[position] for position in positions]


def _row(record: Record, keys: Sequence[str]) -> Row | BadRow:
    fields = {column_names.normalize(key): field for key, field in _fields(record.value).items()}
    if not fields:
        return BadRow(record.origin, "this is not an object with fields. Complete or remove it.")
    cells = [fields.get(column_names.normalize(key)) for key in keys]
    for key, cell in zip(keys[:2], cells, strict=False):
        if not isinstance(cell, str):
            return BadRow(
                record.origin, f"{key!r} is missing or not a string. Give it as a string."
            )
    texts = ["" if cell is None else str(cell) for cell in cells]
    if any(map(_SURROGATE.search, texts)):
        return BadRow(record.origin, "a \\u escape is only half of a character. Remove it.")
    return pair(record.origin, record.text, *texts)
