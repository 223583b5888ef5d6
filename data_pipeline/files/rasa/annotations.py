"""The entities that one of Rasa's examples marks in its words."""

import json
import re
from typing import Any, NamedTuple

from data_pipeline import InputError

# [words](entity), [words](entity:value), [words]{…} or [words][{…}, {…}]. No part runs past the
# next bracket of its kind, which keeps the search linear.
_ANNOTATION = re.compile(
    r"\[([^\[\]]+)\](?:\(([^:()]+)(?::([^()]+))?\)|(\{[^{}]*\}|\[(?:\{[^{}]*\}[, ]*)+\]))"
)
_UNCLOSED = re.compile(r"\](?:[({]|\[\{)")


class Line(NamedTuple):
    """One example, with the kind and the name of its block."""

    kind: str
    name: str
    text: str


class Entity(NamedTuple):
    """A slot, the words that fill it, and the value that the annotation gives them, if any."""

    slot: str
    words: str
    value: Any


def read(annotated: str) -> tuple[str, list[Entity]]:
    """Returns the utterance without its marks, and its entities."""
    if _UNCLOSED.search(utterance := _ANNOTATION.sub(r"\1", annotated)):
        raise InputError("an entity is not closed. Write it as [words](entity).")
    return utterance, [
        Entity(_slot(fields), match[1], fields.get("value"))
        for match in _ANNOTATION.finditer(annotated)
        for fields in _fields(match)
    ]


def _slot(fields: dict[str, Any]) -> str:
    return ".".join(str(fields[key]) for key in ("entity", "role", "group") if key in fields)


def _fields(match: re.Match[str]) -> list[dict[str, Any]]:
    if not match[4]:
        return [{"entity": match[2].strip(), "value": match[3] and match[3].strip()}]
    try:
        entities = json.loads(match[4] if match[4].startswith("[") else f"[{match[4]}]")
    except (ValueError, RecursionError):
        entities = [None]
    if not all(isinstance(entity, dict) and "entity" in entity for entity in entities):
        raise InputError(f'{match[4]:.60} is not JSON of the form {{"entity": …}}. Correct it.')
    return list(entities)
