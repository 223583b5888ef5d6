"""One message of a chat, in the spelling of any API."""

import dataclasses
from typing import Any

from data_pipeline import InputError
from data_pipeline.files import columns
from data_pipeline.files.records import Fields, fields
from data_pipeline.files.shapes import calls
from data_pipeline.files.shapes.calls import ToolCall

_RESULTS = (
    "toolresult", "toolresponse", "functionresponse", "functionresult", "functioncalloutput",
)  # fmt: skip
_THOUGHTS = ("thinking", "redactedthinking", "reasoning", "reasoningcontent", "thought")
_ROLES = {
    "user": ("user", "human"),
    "assistant": ("assistant", "model", "gpt", "ai", "bot", "chatbot"),
    "call": ("functioncall", "toolcall", "toolcalls", "tooluse"),
    "tool": ("tool", "function", "observation", "ipython", *_RESULTS),
    "system": ("system", "developer", *_THOUGHTS),
}
_CONTENT = ("content", "parts", "value", "text")
_CALLS = ("toolcalls", "toolcall", "functioncall", "functioncalls")
_TEXT = ("text", "inputtext", "outputtext", "refusal")


@dataclasses.dataclass(frozen=True)
class Message:
    """What a message says and does.

    Attributes:
        role: "user", "assistant", "tool" or "system".
        text: Its words, without a model's thoughts.
        calls: The calls that it lists apart from its text, or None if it has no such list.
        is_learned: False if it has `weight: 0`.
    """

    role: str
    text: str = ""
    calls: list[ToolCall] | None = None
    is_learned: bool = True


def read(logged: Any) -> Message:
    if not isinstance(logged, dict):
        raise InputError("the chat is not a list of objects. Complete or remove the row.")
    message = fields(logged.items())
    role = _role(message)
    if role in ("tool", "system"):
        return Message(role)
    content = _content(message)
    is_learned = message.get("weight") not in (0, "0")
    if role == "call":
        return Message("assistant", "", calls.listed(content or logged), is_learned)

    parts = _parts(content)
    texts = [_text(part) for part in parts if _kind(part) in _TEXT]
    text = " ".join(texts).strip()
    if role == "assistant":
        refusal = str(message.get("refusal") or "")
        return Message(role, text or refusal, _calls(message, parts), is_learned)
    has_results = any(_kind(part) in _RESULTS for part in parts)
    if (has_results and not text) or text.startswith("<tool_response>"):
        return Message("tool")
    return Message(role, text)


def _role(message: Fields) -> str:
    given = message.get("role") or message.get("from") or message.get("type") or ""
    for role, names in _ROLES.items():
        if columns.normalize(str(given)) in names:
            return role
    raise InputError(
        f"a message has the role {given!r:.40}, which is not known. "
        "Give it the role user, assistant, tool or system."
    )


def _content(message: Fields) -> Any:
    return next((message[key] for key in _CONTENT if message.get(key)), "")


def _parts(content: Any) -> list[Fields]:
    items = content if isinstance(content, list) else [content]
    parts = [fields(item.items()) if isinstance(item, dict) else {"text": item} for item in items]
    for kind in map(_kind, parts):
        if kind not in (*_TEXT, *calls.KINDS, *_RESULTS, *_THOUGHTS):
            raise InputError(
                f"a message has a part {kind!r:.40}, which is neither text nor a tool call. "
                "Remove the part or the row."
            )
    return parts


def _kind(part: Fields) -> str:
    """Gemini and Bedrock give a part no type, and name its key after its kind."""
    if isinstance(part.get("type"), str):
        return columns.normalize(part["type"])
    known = (kind for kind in (*_THOUGHTS, *calls.KINDS, *_RESULTS) if part.get(kind))
    return next(known, "text" if "text" in part else next(iter(part), ""))


def _text(part: Fields) -> str:
    text = _content(part) or part.get("refusal") or ""
    if not isinstance(text, str):
        raise InputError(f"the text of a message is {text!r:.40}. Give it as a string.")
    return text


def _calls(message: Fields, parts: list[Fields]) -> list[ToolCall] | None:
    """Some logs have a call both in a field and in the content, so only one place is read."""
    lists = [calls.decoded(message.get(key), "a tool call") for key in _CALLS]
    if filled := [logged for logged in lists if logged]:
        return calls.listed(filled[0])
    if logged := [_content(part) or part for part in parts if _kind(part) in calls.KINDS]:
        return [call for item in logged for call in calls.listed(item)]
    for key, value in message.items():
        is_about_calls = any(word in key for word in ("tool", "function", "call", "action"))
        if is_about_calls and value and isinstance(value, dict | list):
            raise InputError(f"the assistant's {key!r} may hold calls. Name it 'tool_calls'.")
    return [] if [] in lists else None
