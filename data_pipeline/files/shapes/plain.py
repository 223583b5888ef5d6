"""Rows with one field for the utterance and one for the meaning."""

import logging
from collections.abc import Sequence

from data_pipeline import InputError
from data_pipeline.example import Example
from data_pipeline.files import columns
from data_pipeline.files.records import Records, example, text
from data_pipeline.files.rows import Row
from data_pipeline.files.shapes import calls

_logger = logging.getLogger(__name__)


def is_chosen(records: Records) -> bool:
    return bool(records.columns)


def fits(records: Records) -> bool:
    return bool(_keys(records))


def read(records: Records) -> list[Row]:
    origin = records.rows[0].origin
    if not (keys := _keys(records)):
        raise columns.not_found(records.header, records.columns, origin)
    head, arguments = records.first(columns.HEAD), records.first(columns.ARGUMENTS)
    if head and arguments and not records.columns:
        _logger.warning(
            "%s: the meaning is %r, so %r and %r are not read.", origin, keys[1], head, arguments
        )
    return read_fields(records, keys)


def read_fields(records: Records, keys: Sequence[str]) -> list[Row]:
    """Returns the pairs in the fields of the utterance, the meaning and optionally the category."""
    utterance_key, meaning_key, *category_key = keys

    def pair(row: Row) -> Example:
        utterance = text(row, utterance_key)
        meaning = row.value.get(columns.normalize(meaning_key))
        if not isinstance(meaning, str | dict | list):
            raise InputError(
                f"{meaning_key!r} is missing. Give it as a string, an object or a list."
            )
        return example(row, utterance, calls.without_envelopes(meaning), *category_key)

    return [row.then(pair) for row in records.rows]


def _keys(records: Records) -> list[str]:
    """Plain fields come first, since Spider has a nested "sql" beside its "query"."""
    flat = [key for key in records.header if _is_flat(records, columns.normalize(key))]
    for names in (flat, records.header):
        if positions := columns.find(names, records.columns, records.rows[0].origin):
            return [names[position] for position in positions]
    return []


def _is_flat(records: Records, name: str) -> bool:
    fields = (row.value for row in records.rows if not row.problem)
    return any(name in row and not isinstance(row[name], dict | list) for row in fields)
