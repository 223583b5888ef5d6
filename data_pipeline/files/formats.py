"""Every format that a file of pairs may have, and every shape that its rows may have.

In both tables, the first entry that fits is taken.
"""

import dataclasses
import re
from collections.abc import Callable
from typing import NamedTuple

from data_pipeline import InputError
from data_pipeline.files import (
    columns,
    conll,
    delimited,
    json_records,
    lines,
    rasa,
    text2sql,
    wikisql,
)
from data_pipeline.files.records import Records
from data_pipeline.files.rows import FileContents, Row
from data_pipeline.files.shapes import alpaca, brackets, chats, intents, plain, tags
from data_pipeline.files.user_file import UserFile


class Format(NamedTuple):
    """A kind of file. Its reader gives pairs, or records that have one of the `SHAPES`."""

    name: str
    fits: Callable[[UserFile], bool]
    read: Callable[[UserFile], FileContents | Records]


class Refused(NamedTuple):
    """A kind of file that is recognised only to say what to do with it."""

    name: str
    fits: Callable[[UserFile], bool]
    remedy: str


class RowShape(NamedTuple):
    """A way in which the fields of a row give pairs."""

    name: str
    fits: Callable[[Records], bool]
    read: Callable[[Records], list[Row]]


def _is_rasa_json(file: UserFile) -> bool:
    return "rasa_nlu_data" in file.json_object


def _is_rasa_markdown(file: UserFile) -> bool:
    return bool(re.search(r"^## *intent:", file.text, re.MULTILINE))


def _is_snips(file: UserFile) -> bool:
    """Recognises both a Snips NLU dataset and a file of the Snips benchmark."""
    intents_by_name = file.json_object.get("intents")
    groups = intents_by_name if isinstance(intents_by_name, dict) else file.json_object
    for group in groups.values():
        match group:
            case [{"data": list()}, *_] | {"utterances": [{"data": list()}, *_]}:
                return True
    return False


def _read_json(file: UserFile) -> Records:
    return json_records.records(*file.json_rows, file.columns)


_TO_YAML = "Convert it with `rasa data convert nlu -f yaml`."
_TO_INTENTS = 'Write each utterance as a line {"text": …, "intent": …, "slots": {…}}.'

FORMATS = (
    Format("a Rasa folder", rasa.is_folder, rasa.read_folder),
    Format("line-parallel files", lines.is_parallel, lines.read_parallel),
    Refused("a file of tables", wikisql.is_tables, "Name the file of questions beside it."),
    Refused("Rasa's JSON", _is_rasa_json, _TO_YAML),
    Refused("Snips's JSON", _is_snips, _TO_INTENTS),
    Format("text2sql-data", text2sql.fits, text2sql.read_user_file),
    Format("WikiSQL", wikisql.fits, wikisql.read),
    Format("JSON", lambda file: file.is_json, _read_json),
    Format("Rasa's YAML", rasa.is_file, rasa.read_one),
    Refused("Rasa's Markdown", _is_rasa_markdown, _TO_YAML),
    Format("IN/OUT lines", lines.is_in_out, lines.read_in_out),
    Format("CoNLL", conll.fits, conll.read),
    Format("a table", lambda file: True, delimited.read),
)

SHAPES = (
    RowShape("the columns in data.columns", plain.is_chosen, plain.read),
    RowShape("a chat", chats.fits, chats.read),
    RowShape("Alpaca's instruction and output", alpaca.fits, alpaca.read),
    RowShape("words with BIO tags", tags.fits, tags.read),
    RowShape("an intent with [slot : words]", brackets.fits, brackets.read),
    RowShape("an utterance and a meaning", plain.fits, plain.read),
    RowShape("an intent with slots", intents.fits, intents.read),
)


def read(file: UserFile) -> tuple[str, FileContents]:
    """Returns what the file was taken for, in words, and its rows."""
    kind = next(kind for kind in FORMATS if kind.fits(file))
    if isinstance(kind, Refused):
        raise InputError(f"{file.path} is {kind.name}, which is not read. {kind.remedy}")
    content = kind.read(file)
    if isinstance(content, FileContents):
        return kind.name, content
    if all(row.problem for row in content.rows):
        return kind.name, FileContents(list(content.rows), content.render)
    rows = [row if row.problem else row._replace(now=row.value.get("now")) for row in content.rows]
    content = dataclasses.replace(content, rows=rows)
    for shape in SHAPES:
        if shape.fits(content):
            return f"{kind.name}: {shape.name}", FileContents(shape.read(content), content.render)
    error = columns.not_found(content.header, (), content.rows[0].origin)
    names = "; ".join(shape.name for shape in SHAPES)
    raise InputError(f"{error} A row can be read as: {names}.")
