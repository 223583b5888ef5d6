"""Rasa's training data. Each example becomes its words, and `{"intent": …, "slots": {…}}`."""

import collections
import functools
import itertools
import json
import logging
import pathlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from data_pipeline import InputError
from data_pipeline.example import Example, pair
from data_pipeline.files.plain_text import read_text
from data_pipeline.files.rasa import annotations
from data_pipeline.files.rasa.annotations import Line
from data_pipeline.files.rows import FileContents, Row
from data_pipeline.files.shapes import slots
from data_pipeline.files.user_file import UserFile

_logger = logging.getLogger(__name__)

_SUFFIXES = (".yml", ".yaml")
_SECTION = re.compile(r"^nlu *: *(#.*)?$", re.MULTILINE)
# Stories, rules and domains have neither key.
_NLU_KEY = re.compile(
    r"""^(["']?nlu|[ \t-]*["']?examples?)["']? *:""", re.MULTILINE | re.IGNORECASE
)


def is_folder(file: UserFile) -> bool:
    return file.path.is_dir()


def is_file(file: UserFile) -> bool:
    return file.path.suffix.lower() in _SUFFIXES or bool(_SECTION.search(file.text))


def is_nlu(path: pathlib.Path) -> bool:
    """Returns whether a file in a folder holds Rasa's examples."""
    is_yaml = path.suffix.lower() in _SUFFIXES and path.is_file()
    return is_yaml and bool(_NLU_KEY.search(read_text(path)))


def nlu_files(folder: pathlib.Path) -> list[pathlib.Path]:
    """Returns the files of examples at any depth. Of a whole project, only `data` is searched."""
    return list(filter(is_nlu, _files(folder)))


def read_one(file: UserFile) -> FileContents:
    return _reading(_rows(file.path, file.text), file.synonyms)


def read_folder(file: UserFile) -> FileContents:
    """Merges the folder's files, so that the synonyms of each apply to all."""
    if not (paths := nlu_files(file.path)):
        raise InputError(f"{file.path} is a folder with no Rasa data. Name a file of pairs.")
    _logger.info("Merging %s", ", ".join(str(path.relative_to(file.path)) for path in paths))
    for path in _files(file.path):
        if path.suffix.lower() in (".json", ".jsonl", ".csv", ".tsv", ".md"):
            _logger.warning("%s is not read: of a Rasa folder, only the YAML is.", path)
    rows = [row for path in paths for row in _rows(path, read_text(path))]
    return _reading(rows, file.synonyms)


def _files(folder: pathlib.Path) -> list[pathlib.Path]:
    is_project = (folder / "data").is_dir() and any(folder.glob("domain*"))
    root = folder / "data" if is_project else folder
    return [
        path
        for path in sorted(root.rglob("*"))
        if not any(part.startswith(".") for part in path.relative_to(root).parts)
    ]


def _reading(rows: Sequence[Row], inherited: Mapping[str, str]) -> FileContents:
    listed = [row.original for row in rows if not row.problem and row.original.kind == "synonym"]
    examples = [
        row.then(lambda row: annotations.read(row.original.text))
        for row in _distinct(rows)
        if row.problem or row.original.kind == "intent"
    ]
    entities = [entity for row in examples if not row.problem for entity in row.value[1]]
    inline = [
        (e.words, e.value) for e in entities if isinstance(e.value, str) and e.value != e.words
    ]
    synonyms = _synonyms(inline) | _synonyms((line.text, line.name) for line in listed)
    synonyms = {**synonyms, **inherited}
    pairs = [row.then(functools.partial(_example, synonyms)) for row in examples]
    return FileContents(pairs, functools.partial(_render, synonyms), synonyms)


def _synonyms(phrases: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Returns the value of each lower-cased phrase that is given only one."""
    values = collections.defaultdict(set)
    for phrase, value in phrases:
        values[phrase.strip().lower()].add(value)
    for phrase, rivals in values.items():
        if len(rivals) > 1:
            listed = " and ".join(map(repr, sorted(rivals)))
            _logger.warning("%r stands for both %s, so it is not a synonym.", phrase, listed)
    return {phrase: min(rivals) for phrase, rivals in values.items() if len(rivals) == 1}


def _distinct(rows: Sequence[Row]) -> Iterator[Row]:
    """Tells apart the examples that share a line, in a list or through an alias."""
    counts = collections.Counter[str]()
    for row in rows:
        counts[row.origin] += 1
        number = counts[row.origin]
        yield row._replace(origin=f"{row.origin}, item {number}") if number > 1 else row


def _example(synonyms: Mapping[str, str], row: Row) -> Example:
    utterance, entities = row.value
    filled = [
        (slot, synonyms.get(words.strip().lower(), words) if value is None else value)
        for slot, words, value in entities
    ]
    meaning = slots.meaning(row.original.name, filled)
    return pair(row.origin, utterance, json.dumps(meaning, ensure_ascii=False))


def _rows(path: pathlib.Path, text: str) -> Sequence[Row]:
    from data_pipeline.files.rasa import blocks  # It loads PyYAML, which `predict` does without.

    return blocks.read(path, text)


def _render(synonyms: Mapping[str, str], side: str, examples: Sequence[Line]) -> dict[str, str]:
    """Writes one file, with every synonym."""
    listed = sorted(Line("synonym", value, phrase) for phrase, value in synonyms.items())
    lines = ['version: "3.1"', "nlu:"]
    groups = itertools.groupby([*examples, *listed], lambda line: (line.kind, line.name))
    for (kind, name), block in groups:
        lines += [f"- {kind}: {json.dumps(name, ensure_ascii=False)}", "  examples: |"]
        lines += [f"    - {line.text}" for line in block]
    return {f"{side}.yml": "\n".join([*lines, ""])}
