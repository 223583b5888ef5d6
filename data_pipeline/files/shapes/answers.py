"""What the text of an assistant's message is: calls, another meaning, or plain prose."""

import json
import re

from data_pipeline import InputError
from data_pipeline.files.shapes import calls

# Calls, of which plain prose makes none, or a meaning in some other notation.
AssistantTurn = list[calls.ToolCall] | str

_FENCED = re.compile(r"```(?:[\w-]*+[ \t]*\n)?(.*?)```", re.DOTALL)
_JSON = re.compile(r"\{|\[\s*[{\]]")
_SQL = re.compile(
    r"\(*(select\s|with\s+(recursive\s+)?\S+\s+as\s*\(|insert\s+into\s|delete\s+from\s"
    r"|update\s+\S+\s+set\s)",
    re.IGNORECASE,
)
# f(x), [f(x), g(y)], (f x) and [IN:F x ]
_TERM = re.compile(r"(\[\s*)?[\w.]+\(.*\)[\s;.\]]*|\(.*\)|\[\w+:.*\]", re.DOTALL)
# What plain prose does not have: JSON, a model's markup, a call with a named argument, or SQL.
_CODE = re.compile(
    r"""
      \{\s*["']
    | <[|｜] | <[\w:]*(?i:tool|function|invoke) | ^Action(\ Input)?:
    | \w\(\w+\ *=
    | \bSELECT\s
    """,
    re.MULTILINE | re.VERBOSE,
)


def read(text: str) -> AssistantTurn:
    """Returns what the text does. Text that only resembles a call is an error, and never prose."""
    answer = text.rpartition("</think>")[2].strip()
    if (tagged := calls.in_tags(answer)) is not None:
        return tagged
    blocks = [block.strip() for block in _FENCED.findall(answer)]
    if len(blocks) == 1 and _is_meaning(blocks[0]):
        answer = blocks[0]
    if _JSON.match(answer):
        data = calls.decoded(answer, "the assistant's answer")
        if all(map(calls.is_call, data if isinstance(data, list) else [data])):
            return calls.listed(data)
        return json.dumps(data, ensure_ascii=False)
    if _is_meaning(answer):
        return answer
    if _CODE.search(answer) or any(map(_is_meaning, blocks)):
        raise InputError(
            f"the assistant's answer {answer!r:.60} is neither plain prose nor one call or query. "
            "Give it alone, or under 'tool_calls'."
        )
    return []


def _is_meaning(text: str) -> bool:
    is_sentence = text.endswith((".", "?", "!")) and not text.startswith("SELECT")
    return bool(
        _JSON.match(text) or _TERM.fullmatch(text) or (_SQL.match(text) and not is_sentence)
    )
