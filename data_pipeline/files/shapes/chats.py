"""Conversations with an assistant, as chat APIs log them and as fine-tuning sets hold them."""

import json
from typing import Any

from data_pipeline import InputError
from data_pipeline.files import columns
from data_pipeline.files.records import Records, example
from data_pipeline.files.rows import Omission, Row
from data_pipeline.files.shapes import messages, turns

# Some rows give a chat in two halves.
_REQUEST, _RESPONSE = ("input", "prompt"), ("output", "completion")

_NO_PAIR = Omission("row", "no turn of the chat is a pair")


def fits(records: Records) -> bool:
    if columns.are_explicit(records.header):
        return False
    if key := records.first(columns.CHAT):
        has_lists = any(isinstance(field, list) for field in records.column(key))
        if has_lists or not records.first(columns.UTTERANCE):
            return True
    halves = filter(None, map(records.first, (_REQUEST, _RESPONSE)))
    return any(_holds_messages(field) for key in halves for field in records.column(key))


def read(records: Records) -> list[Row]:
    """Returns a row for each turn that is a pair, and for each thing that is left out."""
    rows: list[Row] = []
    for row in records.rows:
        read_row = row.then(_rows)
        rows += [read_row] if read_row.problem else read_row.value
    return rows


def _holds_messages(field: Any) -> bool:
    items = [item for item in field if isinstance(item, dict)] if isinstance(field, list) else []
    keys = {columns.normalize(key) for item in items for key in item}
    has_roles = bool(keys & {"role", "from"} and keys & {"content", "parts", "value"})
    return has_roles or any(item.get("type") == "reasoning" for item in items)


def _key(row: Row) -> str:
    return next((key for key in columns.CHAT if row.value.get(key)), "")


def _logged(row: Row) -> list[Any]:
    if key := _key(row):
        if not isinstance(row.value[key], list):
            raise InputError(
                f"{key!r} is not a list of objects. Give the chat as one, in a JSON file."
            )
        return row.value[key]
    chat: list[Any] = []
    for role, keys in (("user", _REQUEST), ("assistant", _RESPONSE)):
        half: Any = next((row.value[key] for key in keys if row.value.get(key)), [])
        chat += half if isinstance(half, list) else [{"role": role, "content": half}]
    if not chat:
        raise InputError("the row has no messages, as the others do. Complete or remove it.")
    return chat


def _rows(row: Row) -> list[Row]:
    logged = _logged(row)
    row = row._replace(tools=row.value.get("tools") or row.value.get("functions"))
    chat = turns.read([messages.read(message) for message in logged])
    pair_count = sum(turn.meaning is not None for turn in chat)
    rows = [] if pair_count else [row._replace(value=_NO_PAIR)]
    # Several turns may go to different sides of a split, so each is written as a chat of its own.
    other_fields = _without_chat(row) if pair_count > 1 else {}
    opening = logged[: chat[0].positions.start]
    for number, turn in enumerate(chat, start=1):
        part = row._replace(origin=f"{row.origin}, turn {number}") if len(chat) > 1 else row
        rows += [part._replace(value=omission) for omission in turn.omissions]
        if turn.meaning is None:
            continue
        if pair_count > 1:
            alone = {_key(row) or "messages": opening + [logged[n] for n in turn.positions]}
            part = part._replace(original=json.dumps(other_fields | alone, ensure_ascii=False))
        rows.append(part._replace(value=example(part, turn.utterance, turn.meaning)))
    return rows


def _without_chat(row: Row) -> dict[str, Any]:
    """Returns the row's other fields, as its file spells them."""
    chat_keys = [_key(row)] if _key(row) else [*_REQUEST, *_RESPONSE]
    members = json.loads(row.original).items()
    return {key: value for key, value in members if columns.normalize(key) not in chat_keys}
