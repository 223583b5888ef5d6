"""JSON Lines and JSON arrays."""

import collections
import json
import math
import pathlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

from data_pipeline import InputError
from data_pipeline.files import columns as column_names
from data_pipeline.files import paths
from data_pipeline.files.plain_text import read_text, without_fence
from data_pipeline.files.records import UNNAMED, Fields, Records, fields
from data_pipeline.files.rows import Render, Row, line_rows, render_lines, values

_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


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
    (data,) = values([_decoded(str(path), text, whole_file=True)])
    if isinstance(data, list):
        return list(_items(path, text)), _render_array
    if isinstance(data, dict) and _is_row(data):
        return [Row(str(path), text.strip(), data)], _render_array
    if len(arrays := _arrays(data)) != 1:
        raise InputError(
            f"{path} is not a JSON array, nor an object around a single one. "
            "Save the pairs as an array, or as one object per line."
        )
    items = enumerate(arrays[0], start=1)
    return [Row(f"{path}, item {n}", json.dumps(item), item) for n, item in items], _render_array


def decode_lines(path: pathlib.Path, text: str) -> Iterator[Row]:
    """Yields the lines of JSON Lines."""
    return (_decoded(row.origin, row.original) for row in line_rows(path, text))


def read(path: paths.Name) -> Any:
    """Returns the data in a file that holds one JSON value, or raises `InputError`."""
    return whole(str(path), without_fence(read_text(path)))


def whole(origin: str, text: str, *, is_file: bool = True) -> Any:
    """Returns the one JSON value that a text is, refusing what `json.loads` would misread."""

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        counts = collections.Counter(key for key, _ in pairs)
        if repeated := [key for key in counts if counts[key] > 1]:
            raise InputError(f"{origin}: an object has {repeated[0]!r:.80} twice. Keep one.")
        return dict(pairs)

    def number(written: str) -> float:
        if not math.isfinite(float(written)):
            raise InputError(f"{origin}: {written:.40} is not a finite number. Remove it.")
        return float(written)

    values([_decoded(origin, text, whole_file=is_file)])
    return json.loads(text, object_pairs_hook=members, parse_float=number, parse_constant=number)


def whole_object(text: str) -> dict[str, Any]:
    """Returns the object that a whole text is, or else an empty one."""
    return (_decoded("", text).value or {}) if text.lstrip().startswith("{") else {}


def records(rows: Sequence[Row], render: Render, columns: Sequence[str]) -> Records:
    """Names the fields of decoded rows. Those of an array are named by number, from 1."""
    keys = (key for row in rows for key in _members(row.value))
    header = list({column_names.normalize(key): key for key in keys}.values())
    names = dict(zip(header, UNNAMED, strict=False)) if header == ["1", "2"] and not columns else {}

    def named(row: Row) -> Fields:
        if not (members := _members(row.value)):
            raise InputError("this is not an object with fields. Complete or remove it.")
        return fields((names.get(key, key), value) for key, value in members.items())

    return Records(
        list(names.values()) or header, [row.then(named) for row in rows], render, columns
    )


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
    members = _members(value)
    is_chat = any(column_names.normalize(key) in column_names.CHAT for key in members)
    is_known = "sentences" in members or sum(map(column_names.is_known, members)) > 1
    holds_rows = any(_is_record(array[0]) for array in _arrays(value) if array)
    return not _arrays(value) or ((is_chat or is_known) and not holds_rows)


def _is_record(value: Any) -> bool:
    """Returns whether an item of an array has a chat or a pair of its own."""
    names = set(map(column_names.normalize, _members(value)))
    has_meaning = not names.isdisjoint((*column_names.MEANING, "intent"))
    has_pair = has_meaning and not names.isdisjoint(("utterance", "question", "text"))
    return has_pair or not names.isdisjoint(column_names.CHAT)


def _arrays(value: Any) -> list[list[Any]]:
    """Returns the fields that may hold rows. A list of tools does not."""
    members = _members(value).items()
    return [field for key, field in members if isinstance(field, list) and key != "tools"]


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


def _members(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(number): item for number, item in enumerate(value, start=1)}
    return value if isinstance(value, dict) else {}
