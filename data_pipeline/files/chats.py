"""Conversations in which an assistant calls tools, as chat APIs log them."""

import json
from typing import Any

from data_pipeline import InputError


def is_chat(row: Any) -> bool:
    return isinstance(row, dict) and isinstance(row.get("messages"), list)


def exchange(row: Any) -> tuple[str, Any]:
    """Returns the user's last words before the first call, and that turn's call or list of calls.

    Where the assistant never calls a tool, they are its first answered words and an empty list.
    """
    if not is_chat(row) or not all(isinstance(message, dict) for message in row["messages"]):
        raise InputError("'messages' is not a list of objects. Complete or remove the row.")
    said, exchanges = "", []
    for message in row["messages"]:
        role = str(message.get("role")).strip().lower()
        if role == "user":
            said = " ".join(str(part.get("text", "")) for part in _parts(message, "text"))
        elif role == "assistant" and said:
            exchanges.append((said, _calls(message)))
    if not exchanges:
        raise InputError("no assistant answers a user here. Complete or remove the row.")
    said, calls = next((each for each in exchanges if each[1]), exchanges[0])
    return said, calls[0] if len(calls) == 1 else calls


def calls_in(meaning: Any) -> Any:
    """Takes logged calls out of their envelopes, with their ids. Any other data stays as it is."""
    items = meaning if isinstance(meaning, list) else [meaning]
    functions = [item.get("function") if isinstance(item, dict) else None for item in items]
    if not all(isinstance(f, dict) and isinstance(f.get("arguments"), str) for f in functions):
        return meaning
    return list(map(_call, items)) if isinstance(meaning, list) else _call(meaning)


def _parts(message: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    content = message.get("content")
    parts = content if isinstance(content, list) else [{"type": "text", "text": content or ""}]
    return [part for part in parts if isinstance(part, dict) and part.get("type") == kind]


def _calls(message: dict[str, Any]) -> list[dict[str, Any]]:
    found = message.get("tool_calls") or message.get("function_call") or _parts(message, "tool_use")
    return list(map(_call, found if isinstance(found, list) else [found]))


def _call(call: Any) -> dict[str, Any]:
    call = call.get("function", call) if isinstance(call, dict) else None
    if not isinstance(call, dict) or not isinstance(name := call.get("name") or None, str):
        raise InputError("a tool call has no name. Give it one.")
    arguments = call.get("arguments", call.get("input")) or {}
    try:
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError) as error:
        raise InputError(f"the arguments of {name} are not valid JSON ({error})") from None
    if not isinstance(arguments, dict):
        raise InputError(f"the arguments of {name} are not an object. Give each a name.")
    return {"name": name, "arguments": arguments}
