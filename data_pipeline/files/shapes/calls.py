"""Takes a tool call out of whatever an API or a model wrapped it in."""

import json
import re
from typing import Any

from data_pipeline import InputError
from data_pipeline.files import columns
from data_pipeline.files.records import Fields, fields

ToolCall = dict[str, Any]

# These name the key that wraps a call, the type of a content part, or the role of a message.
KINDS = ("function", "functioncall", "toolcall", "tooluse")

_NAME = ("name", "toolname")
_ARGUMENTS = (*columns.ARGUMENTS, "input")
_ENVELOPE = ("id", "callid", "toolcallid", "tooluseid", "index", "status", "type")
_OPENING = re.compile(
    r"<(?:tool_?calls?|function_?call)>|\[TOOL_CALLS\]|<\|python_tag\|>", re.IGNORECASE
)
_CLOSING = re.compile(r"</(?:tool_?calls?|function_?call)>|<\|\w+\|>|</s>", re.IGNORECASE)


def decoded(value: Any, what: str) -> Any:
    """Returns the data in a JSON string, even if it was encoded twice. Other data is kept."""
    while isinstance(value, str):
        try:
            value = json.loads(value) if value.strip() else None
        except (ValueError, RecursionError) as error:
            raise InputError(f"the contents of {what} are not valid JSON ({error})") from None
    return value


def listed(logged: Any) -> list[ToolCall]:
    """Returns the bare calls in one logged call, a list of them, or the JSON of either."""
    data = decoded(logged, "a tool call")
    return [_bare(item) for item in (data if isinstance(data, list) else [data])]


def as_meaning(calls: list[ToolCall]) -> ToolCall | list[ToolCall]:
    return calls[0] if len(calls) == 1 else calls


def in_tags(text: str) -> list[ToolCall] | None:
    """Returns the calls that a model wrote after marks such as <tool_call>, if it wrote any."""
    _, *marked = _OPENING.split(text)
    if not marked:
        return None
    return [call for part in marked for call in listed(_CLOSING.split(part, maxsplit=1)[0])]


def is_call(data: Any) -> bool:
    """Returns whether data is a name with arguments, and has nothing else but an envelope."""
    if not isinstance(data, dict):
        return False
    outer = fields(data.items())
    call = _inner(outer)
    kind = columns.normalize(str(outer.get("type", KINDS[0])))
    has_arguments = any(key in call for key in _ARGUMENTS)
    has_others = _unknown_keys(call) or (call is not outer and outer.keys() - {*KINDS, *_ENVELOPE})
    is_marked = call is not outer or "type" in outer
    is_logged = kind in KINDS or (call is not outer and "id" in outer)
    return bool(_name(call)) and is_logged and (has_arguments or is_marked) and not has_others


def without_envelopes(meaning: Any) -> Any:
    """Makes logged calls bare. Any other meaning stays as the user wrote it."""
    data = meaning
    if isinstance(meaning, str):
        if (tagged := in_tags(meaning)) is not None:
            return as_meaning(tagged)
        if not re.match(r'\s*(\[\s*)?\{\s*"', meaning):
            return meaning
        try:
            data = json.loads(meaning)
        except (ValueError, RecursionError):
            return meaning  # The formalism will say what is wrong with it.
    items = data if isinstance(data, list) else [data]
    if not all(map(is_call, items)) or not any(map(_is_wrapped, items)):
        return meaning
    return listed(data) if isinstance(data, list) else _bare(data)


def _is_wrapped(call: ToolCall) -> bool:
    """Returns whether a call has an envelope, or its arguments as a string of JSON."""
    named = fields(call.items())
    texts = [named[key] for key in _ARGUMENTS if isinstance(named.get(key), str)]
    is_encoded = any(text.lstrip()[:1] in ("{", '"', "") for text in texts)
    return is_encoded or any(key in named for key in (*KINDS, *_ENVELOPE))


def _bare(logged: Any) -> ToolCall:
    call = _inner(fields(logged.items())) if isinstance(logged, dict) else {}
    if not (name := _name(call)):
        raise InputError("a tool call has no name. Give it one.")
    keys = [key for key in _ARGUMENTS if key in call]
    if not keys and (unknown := [key for key in _unknown_keys(call) if call[key]]):
        raise InputError(f"{unknown[0]!r} may hold the arguments of {name}. Name it 'arguments'.")
    given = (decoded(call[key], f"the arguments of {name}") for key in keys)
    arguments, *others = [value for value in given if value] or [{}]
    if any(other != arguments for other in others):
        raise InputError(f"{name} has arguments in both {' and '.join(map(repr, keys))}. Keep one.")
    if not isinstance(arguments, dict):
        raise InputError(f"the arguments of {name} are not an object. Give each a name.")
    return {"name": name, "arguments": arguments}


def _inner(outer: Fields) -> Fields:
    wrapped = (outer[key] for key in KINDS if isinstance(outer.get(key), dict))
    return next((fields(call.items()) for call in wrapped), outer)


def _name(call: Fields) -> str:
    return next((call[key] for key in _NAME if isinstance(call.get(key), str)), "").strip()


def _unknown_keys(call: Fields) -> list[str]:
    return [key for key in call if key not in (*_NAME, *_ARGUMENTS, *_ENVELOPE)]
