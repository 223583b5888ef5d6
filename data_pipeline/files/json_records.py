"""JSON Lines and JSON arrays."""

import json
import pathlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

from data_pipeline import InputError
from data_pipeline.files import columns as column_names
from data_pipeline.files.example import Example, pair
from data_pipeline.files.rows import Render, Row, line_rows, render_lines, values

_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_SURROGATE = re.compile("[\ud800-\udfff]")


def is_json(path: pathlib.Path, text: str) -> bool:
    """Returns whether the file's name or its first characters say that it is JSON."""
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson") or bool(_START.match(text))


def decode(path: pathlib.Path, text: str) -> tuple[list[Row], Render]:
    """Returns the items of an array or the lines of JSON Lines, and their writer."""
    first, _, rest = text.strip().partition("\n")
    # A lone "{" opens one indented object, and a first line that closes its "[" is a row.
    starts_objects = first.startswith("{") and first.strip() != "{"
    if starts_objects or (rest and not _decoded("", first).problem):
        rows = decode_lines(path, text)
        if len(rows) > 1 or _is_row(rows[0].value):
            return rows, render_lines(".json" if path.suffix == ".json" else ".jsonl")
    (whole,) = values([_decoded(str(path), text, whole_file=True)])
    if isinstance(whole, list):
        return list(_items(path, text)), _render_array
    arrays = [field for field in _fields(whole).values() if isinstance(field, list)]
    if len(arrays) != 1 or _is_row(whole):
        raise InputError(
            f"{path} is not a JSON array, nor an object around a single one. "
            "Save the pairs as an array, or as one object per line."
        )
    items = enumerate(arrays[0], start=1)
    return [Row(f"{path}, item {n}", json.dumps(item), item) for n, item in items], _render_array


def decode_lines(path: pathlib.Path, text: str) -> list[Row]:
    """Returns the lines of JSON Lines."""
    return [_decoded(row.origin, row.original) for row in line_rows(path, text)]


def read(rows: Sequence[Row], columns: Sequence[str]) -> list[Row]:
    """Finds the pair in each decoded row."""
    # A nested field cannot be a meaning, though Spider calls one "sql".
    fields = (field for row in rows for field in _fields(row.value).items())
    keys = (key for key, value in fields if not isinstance(value, dict | list))
    header = list({column_names.normalize(key): key for key in keys}.values())
    if not any(_fields(row.value) for row in rows) or (header == ["1", "2"] and not columns):
        wanted = header
    elif not (wanted := [header[n] for n in column_names.find(header, columns, rows[0].origin)]):
        raise column_names.not_found(header, columns, rows[0].origin)
    return [row.then(lambda row: _example(row, wanted)) for row in rows]


def _decoded(origin: str, text: str, *, whole_file: bool = False) -> Row:
    try:
        return Row(origin, text, json.loads(text))
    except json.JSONDecodeError as error:
        origin += f", line {error.lineno}" if whole_file else ""
        problem = f"not valid JSON ({error.msg}, column {error.colno}). Correct it there."
    except (ValueError, RecursionError):
        problem = "the JSON is nested too deeply or has too long a number. Remove that value."
    return Row(origin, text, problem=problem)


def _is_row(value: Any) -> bool:
    """Returns whether a lone object is a row itself, and not a wrapper such as {"data": […]}."""
    fields = _fields(value)
    is_flat = not any(isinstance(field, list) for field in fields.values())
    return is_flat or sum(map(column_names.is_usual, fields)) > 1 or "sentences" in fields


def _items(path: pathlib.Path, text: str) -> Iterator[Row]:
    """Walks an array that is known to be valid, since `json.loads` gives no line numbers."""
    decoder = json.JSONDecoder()
    line, number, counted, end = 1, 0, 0, text.index("[") + 1
    while (gap := _BETWEEN_ITEMS.match(text, end)) and text[start := gap.end()] != "]":
        value, end = decoder.raw_decode(text, start)
        line, number, counted = line + text.count("\n", counted, start), number + 1, start
        yield Row(f"{path}, line {line}, item {number}", text[start:end], value)


def _render_array(side: str, items: Sequence[str]) -> dict[str, str]:
    return {f"{side}.json": "[\n  " + ",\n  ".join(items) + "\n]\n"}


def _fields(value: Any) -> dict[str, Any]:
    """Returns an object's fields. Those of an array are named by number, from 1."""
    if isinstance(value, list):
        return {str(number): item for number, item in enumerate(value, start=1)}
    return value if isinstance(value, dict) else {}


def _example(row: Row, keys: Sequence[str]) -> Example:
    fields = {column_names.normalize(key): field for key, field in _fields(row.value).items()}
    if not fields:
        raise InputError("this is not an object with fields. Complete or remove it.")
    cells = [fields.get(column_names.normalize(key)) for key in keys]
    for key, cell in zip(keys[:2], cells, strict=False):
        if not isinstance(cell, str):
            raise InputError(f"{key!r} is missing or not a string. Give it as a string.")
    texts = ["" if cell is None else str(cell) for cell in cells]
    if any(map(_SURROGATE.search, texts)):
        raise InputError("a \\u escape is only half of a character. Remove it.")
    return pair(row.origin, *texts)
