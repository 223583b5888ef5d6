"""An intent, and an utterance that marks its slots as MASSIVE does: "at [time : six]"."""

import re
from typing import Any

from data_pipeline import InputError
from data_pipeline.example import Example
from data_pipeline.files import columns
from data_pipeline.files.records import Records, example, text
from data_pipeline.files.rows import Row
from data_pipeline.files.shapes import intents, slots

_SLOT = re.compile(r"\[\s*([^\W\d][\w.-]*+)\s*:([^\[\]]+)\]")
_NAME = re.compile(r"\s*[\w./-]+\s*")


def fits(records: Records) -> bool:
    """Beside slots or a meaning with structure, brackets in an utterance are only text."""
    if not _intent_key(records) or records.first(columns.ARGUMENTS):
        return False
    utterances = records.column(records.first(columns.UTTERANCE))
    return bool(records.first(columns.ANNOTATED)) or any(map(_has_slot, utterances))


def read(records: Records) -> list[Row]:
    key, intent_key = records.first([*columns.ANNOTATED, *columns.UTTERANCE]), _intent_key(records)

    def pair(row: Row) -> Example:
        annotated = text(row, key)
        utterance = _SLOT.sub(lambda match: match[2].strip(), annotated)
        if "[" in utterance or "]" in utterance:
            raise InputError("a bracket is not part of a slot. Write each as [slot : words].")
        marked = [(name, words.strip()) for name, words in _SLOT.findall(annotated)]
        return example(row, utterance, slots.meaning(intents.label(row, intent_key), marked))

    return [row.then(pair) for row in records.rows]


def _intent_key(records: Records) -> str:
    utterance_key = records.first(columns.UTTERANCE)
    if key := records.first(name for name in columns.MEANING if name != utterance_key):
        return key if all(map(_is_name, records.column(key))) else ""
    return records.first(["intent"])


def _is_name(field: Any) -> bool:
    return isinstance(field, str) and bool(_NAME.fullmatch(field))


def _has_slot(field: Any) -> bool:
    return isinstance(field, str) and bool(_SLOT.search(field))
