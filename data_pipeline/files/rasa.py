"""Rasa's nlu.yml. Each example becomes its words, and `{"intent": …, "slots": {…}}`."""

import collections
import itertools
import json
import pathlib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

from data_pipeline import InputError
from data_pipeline.files.example import Example, pair
from data_pipeline.files.rows import Render, Row

SUFFIXES = (".yml", ".yaml")

_SECTION = re.compile(r"^nlu\s*:\s*(#.*)?$", re.MULTILINE)
# [words](entity), [words](entity:value), [words]{…} or [words][{…}, {…}]
_ANNOTATION = re.compile(r"\[([^\[\]]+)\](?:\(([^:()]+)(?::([^()]+))?\)|(\{.*?\}|\[\{.*?\}\]))")
_UNCLOSED = re.compile(r"\][({]")


def is_nlu(text: str) -> bool:
    return bool(_SECTION.search(text))


def read(path: pathlib.Path, text: str) -> tuple[list[Row], Render]:
    """Returns the rows of the intents' examples, and their writer."""
    blocks = _blocks(path, text)
    synonyms = {
        words.casefold(): str(block["synonym"].value)
        for block in blocks
        if "synonym" in block
        for _, words in _examples(block)
    }
    rows = [
        Row(f"{path}, line {line}", (str(block["intent"].value), annotated))
        for block in blocks
        if "intent" in block
        for line, annotated in _examples(block)
    ]

    def render(side: str, originals: Sequence[tuple[str, str]]) -> dict[str, str]:
        named = {"intent": originals, "synonym": [(v, words) for words, v in synonyms.items()]}
        lines = ['version: "3.1"', "nlu:"]
        for kind, examples in named.items():
            for name, group in itertools.groupby(examples, lambda example: example[0]):
                lines += [f"- {kind}: {json.dumps(name, ensure_ascii=False)}", "  examples: |"]
                lines += [f"    - {words}" for _, words in group]
        return {f"{side}.yml": "\n".join([*lines, ""])}

    return [row.then(lambda row: _example(row, synonyms)) for row in _distinct(rows)], render


def _blocks(path: pathlib.Path, text: str) -> list[dict[str, yaml.Node]]:
    """Nodes know their lines, and leave an intent such as `no` as text."""
    try:
        section = _fields(yaml.compose(text, yaml.SafeLoader)).get("nlu")
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        origin = f"{path}, line {mark.line + 1}" if mark else path
        cause = " ".join(str(problem).split())
        raise InputError(f"{origin}: not valid YAML ({cause}). Correct it there.") from None
    return list(map(_fields, section.value)) if isinstance(section, yaml.SequenceNode) else []


def _fields(node: yaml.Node | None) -> dict[str, yaml.Node]:
    return {str(k.value): v for k, v in node.value} if isinstance(node, yaml.MappingNode) else {}


def _examples(block: Mapping[str, yaml.Node]) -> Iterator[tuple[int, str]]:
    """Yields the line and the text of each example."""
    node = block.get("examples")
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            text = _fields(item).get("text", item).value
            yield item.start_mark.line + 1, " ".join(text.split()) if isinstance(text, str) else ""
    elif isinstance(node, yaml.ScalarNode):
        first = node.start_mark.line + 1 + (node.style == "|")
        for line, text in enumerate(map(str.strip, node.value.split("\n")), start=first):
            if text and not text.startswith("#"):
                yield line, text.removeprefix("-").strip()


def _distinct(rows: Sequence[Row]) -> Iterator[Row]:
    """Tells apart the examples of a list that is written on one line."""
    for origin, group in itertools.groupby(rows, lambda row: row.origin):
        for number, row in enumerate(group, start=1):
            yield row._replace(origin=f"{origin}, item {number}") if number > 1 else row


def _example(row: Row, synonyms: Mapping[str, str]) -> Example:
    intent, annotated = row.original
    slots = collections.defaultdict(list)
    for match in _ANNOTATION.finditer(annotated):
        for entity in _entities(match):
            role = ".".join(
                str(entity[key]) for key in ("entity", "role", "group") if key in entity
            )
            value = entity.get("value")
            slots[role].append(
                synonyms.get(match[1].casefold(), match[1]) if value is None else value
            )
    if _UNCLOSED.search(utterance := _ANNOTATION.sub(r"\1", annotated)):
        raise InputError("an entity is not closed. Write it as [words](entity).")
    values = {role: found if found[1:] else found[0] for role, found in slots.items()}
    meaning = json.dumps({"intent": intent, "slots": values}, ensure_ascii=False)
    return pair(row.origin, utterance, meaning)


def _entities(match: re.Match[str]) -> list[dict[str, Any]]:
    if not match[4]:
        return [{"entity": match[2].strip(), "value": match[3]}]
    try:
        found = json.loads(match[4] if match[4].startswith("[") else f"[{match[4]}]")
    except (ValueError, RecursionError):
        found = [None]
    if not all(isinstance(entity, dict) and "entity" in entity for entity in found):
        raise InputError(f'{match[4]:.60} is not JSON of the form {{"entity": …}}. Correct it.')
    return list(found)
