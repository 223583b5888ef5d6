"""Alpaca's rows. Either `instruction` or `input` is the utterance, and the other is context."""

import logging
import re

from data_pipeline import InputError
from data_pipeline.files import columns
from data_pipeline.files.records import Records
from data_pipeline.files.rows import Row
from data_pipeline.files.shapes import plain

_logger = logging.getLogger(__name__)

_ANSWER = ("output", "response", *columns.MEANING)
_SCHEMA = re.compile(r"\bcreate\s+table\s+\S+\s*\(", re.IGNORECASE)


def fits(records: Records) -> bool:
    has_utterance = records.first(["utterance", "question", "sentence", "nl"])
    return bool(records.first(["instruction"]) and records.first(_ANSWER)) and not has_utterance


def read(records: Records) -> list[Row]:
    origin = records.rows[0].origin
    instructions, inputs = _distinct(records, "instruction"), _distinct(records, "input")
    if not inputs or records.mostly("input", _is_schema) or 2 * len(inputs) <= len(instructions):
        utterance, context = "instruction", "input"
    elif records.mostly("instruction", _is_schema) or 2 * len(instructions) <= len(inputs):
        utterance, context = "input", "instruction"
    else:
        raise InputError(
            f"{origin}: in these Alpaca rows, either 'instruction' or 'input' could be the "
            f"utterance. {columns.REMEDY}"
        )
    if inputs:
        _logger.warning("%s: the utterance is %r, and %r is not read.", origin, utterance, context)
    return plain.read_fields(records, [utterance, records.first(_ANSWER)])


def _distinct(records: Records, name: str) -> set[str]:
    return {str(value or "").strip() for value in records.column(name)} - {""}


def _is_schema(value: object) -> bool:
    return isinstance(value, str) and bool(_SCHEMA.search(value))
