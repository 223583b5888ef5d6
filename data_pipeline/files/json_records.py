"""JSON Lines and JSON arrays."""

import functools
import json
import pathlib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from data_pipeline import InputError
from data_pipeline.files import chats
from data_pipeline.files import columns as column_names
from data_pipeline.files.example import Example, pair
from data_pipeline.files.rows import Render, Row, line_rows, render_lines, values

_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
# Fields that are a meaning together, in a row that has no other.
_HEADS, _ARGUMENTS = ("intent", "name", "tool", "function"), ("slots", "arguments", "parameters")


def is_json(path: pathlib.Path, text: str) -> bool:
    """Returns whether the file's name or its first characters say that it is JSON."""
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson") or bool(_START.match(text))


def decode(path: pathlib.Path, text: str) -> tuple[list[Row], Render]:
    """Returns the items of an array or the lines of JSON Lines, and their writer."""
    first, _, rest = text.strip().partition("\n")
    # A lone "{" opens one indented object, and a first line that closes its "[" is a row.
    starts_objects = first.startswith("{") and first.strip() != "{"
    if starts_objects or (rest and not _decoded("", first).problem):
        rows = list(decode_lines(path, text))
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


def decode_lines(path: pathlib.Path, text: str) -> Iterator[Row]:
    """Yields the lines of JSON Lines."""
    return (_decoded(row.origin, row.original) for row in line_rows(path, text))


def read(rows: Sequence[Row], columns: Sequence[str]) -> list[Row]:
    """Finds the pair in each decoded row."""
    fields = [field for row in rows for field in _fields(row.value).items()]
    header = _header(key for key, _ in fields)
    if not fields or (header == ["1", "2"] and not columns):
        return [row.then(lambda row: _example(row, header)) for row in rows]
    # Plain fields come first, since Spider has a nested "sql" beside its "query".
    plain = _header(key for key, value in fields if not isinstance(value, dict | list))
    for names in (plain, header):
        if wanted := [names[n] for n in column_names.find(names, columns, rows[0].origin)]:
            return [row.then(functools.partial(_example, keys=wanted)) for row in rows]
    if not columns and any(chats.is_chat(row.value) for row in rows):
        return [row.then(_chat) for row in rows]
    head, arguments = ([key for key in usual if key in header] for usual in (_HEADS, _ARGUMENTS))
    if not columns and head and arguments and "meaning" not in header:
        return read([_gathered(row, head[0], arguments[0]) for row in rows], columns)
    raise column_names.not_found(header, columns, rows[0].origin)


def _header(keys: Iterable[str]) -> list[str]:
    return list({column_names.normalize(key): key for key in keys}.values())


def _gathered(row: Row, head: str, arguments: str) -> Row:
    """Gives a row such as {"text": …, "intent": …, "slots": {…}} those two as its meaning."""
    fields = _fields(row.value)
    meaning = {key: fields[key] for key in (head, arguments) if key in fields}
    return row._replace(value=fields | {"meaning": meaning}) if head in meaning else row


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
    is_known = "sentences" in fields or chats.is_chat(value)
    return is_flat or is_known or sum(map(column_names.is_usual, fields)) > 1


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
    utterance, meaning, *category = (fields.get(column_names.normalize(key)) for key in keys)
    if not isinstance(utterance, str):
        raise InputError(f"{keys[0]!r} is missing or not a string. Give it as a string.")
    if not isinstance(meaning, str | dict | list):
        raise InputError(f"{keys[1]!r} is missing. Give it as a string, an object or a list.")
    return _pair(row, utterance, chats.calls_in(meaning), *category)


def _chat(row: Row) -> Example:
    return _pair(row, *chats.exchange(row.value), row.value.get("category"))


def _pair(row: Row, utterance: str, meaning: Any, category: Any = None) -> Example:
    text = meaning if isinstance(meaning, str) else json.dumps(meaning, ensure_ascii=False)
    return pair(row.origin, utterance, text, "" if category is None else str(category))
