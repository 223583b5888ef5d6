"""The examples of the intents and synonyms in one of Rasa's files."""

import pathlib
from collections.abc import Iterator

import yaml

from data_pipeline import InputError
from data_pipeline.files.rasa import nodes
from data_pipeline.files.rasa.annotations import Line
from data_pipeline.files.rows import Row

_KINDS = ("intent", "synonym", "regex", "lookup")


def read(path: pathlib.Path, text: str) -> list[Row]:
    """Returns a row for each example, whose original is a `Line`, and one for each bad block."""
    roots = [nodes.fields(path, root) for root in nodes.documents(path, text)]
    sections = [root["nlu"] for root in roots if "nlu" in root]
    if not sections:
        raise InputError(f"{path} has no 'nlu:' at its top level. Put Rasa's intents under one.")
    rows: list[Row] = []
    for section in sections:
        if not isinstance(section, yaml.SequenceNode) and section.value:
            where = nodes.origin(path, section)
            raise InputError(f"{where}: 'nlu' is not a list. Start each intent with '- intent:'.")
        for block in section.value:
            fields = nodes.fields(path, block)
            row = Row(nodes.origin(path, block), fields).then(lambda row: _rows(path, row.original))
            rows += [row] if row.problem else row.value
    return rows


def _rows(path: pathlib.Path, block: dict[str, yaml.Node]) -> list[Row]:
    kinds = [kind for kind in _KINDS if kind in block]
    unknown = [key for key in block if key not in (*_KINDS, "examples", "metadata")]
    if unknown:
        raise InputError(f"Rasa has no key {unknown[0]!r:.40}. Write 'intent' and 'examples'.")
    if len(kinds) != 1:
        raise InputError(f"an item needs exactly one of the keys {', '.join(_KINDS)}. Correct it.")
    (kind,) = kinds
    if kind in ("regex", "lookup"):
        return []
    if not (name := nodes.text(block[kind])):
        raise InputError(f"the {kind} has no name. Give it one.")
    examples = list(_examples(path, block.get("examples")))
    if not examples:
        raise InputError(f"the {kind} {name!r:.40} has no examples. Add some, or remove it.")
    return [Row(f"{path}, line {number}", Line(kind, name, text)) for number, text in examples]


def _examples(path: pathlib.Path, node: yaml.Node | None) -> Iterator[tuple[int, str]]:
    """Yields the line and the text of each example."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield item.start_mark.line + 1, nodes.text(nodes.fields(path, item).get("text", item))
    elif isinstance(node, yaml.ScalarNode):
        if node.style != "|" and "\n" not in node.value.strip() and " - " in node.value:
            raise InputError("YAML joins these examples into one. Write 'examples: |' above them.")
        first = node.start_mark.line + 1 + (node.style == "|")
        for number, text in enumerate(map(str.strip, node.value.split("\n")), start=first):
            if text and not text.startswith("#"):
                yield number, text.removeprefix("-").strip()
