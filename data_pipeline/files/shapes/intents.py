"""Rows whose meaning is two fields: an intent and its slots, or a tool and its arguments."""

from collections.abc import Collection
from typing import Any

from data_pipeline import InputError
from data_pipeline.example import Example
from data_pipeline.files import columns
from data_pipeline.files.records import Records, example, text
from data_pipeline.files.rows import Row
from data_pipeline.files.shapes import calls


def fits(records: Records) -> bool:
    return all(map(records.first, (columns.UTTERANCE, columns.HEAD, columns.ARGUMENTS)))


def read(records: Records) -> list[Row]:
    """Gives every meaning the same two keys, however each row spells its arguments."""
    utterance, head, arguments = map(
        records.first, (columns.UTTERANCE, columns.HEAD, columns.ARGUMENTS)
    )
    complete = (row.value for row in records.rows if not row.problem and _has_arguments(row))
    usual_keys = {key for fields in complete for key in fields} | {"tools"}

    def pair(row: Row) -> Example:
        meaning = {head: label(row, head), arguments: _arguments(row, usual_keys)}
        return example(row, text(row, utterance), meaning)

    return [row.then(pair) for row in records.rows]


def label(row: Row, key: str) -> str | int:
    """Returns the intent or the name of the tool."""
    value = row.value.get(key)
    if not isinstance(value, str | int) or not str(value).strip():
        raise InputError(f"{key!r} is missing or not a name. Fill it in, or remove the row.")
    return value.strip() if isinstance(value, str) else value


def _has_arguments(row: Row) -> bool:
    return any(key in row.value for key in columns.ARGUMENTS)


def _arguments(row: Row, usual_keys: Collection[str]) -> Any:
    given = {key: calls.decoded(row.value.get(key), repr(key)) for key in columns.ARGUMENTS}
    filled = {key: value for key, value in given.items() if value}
    if len(filled) > 1:
        raise InputError(f"both {' and '.join(map(repr, filled))} hold arguments. Keep one.")
    if filled:
        ((key, value),) = filled.items()
        if not isinstance(value, dict | list):
            raise InputError(f"{key!r} is not an object. Give each value a name.")
        return value
    for key, value in row.value.items():
        if key not in usual_keys and value and isinstance(value, dict | list):
            raise InputError(f"{key!r} may hold the arguments. Name it as the other rows do.")
    return [] if [] in given.values() else {}
