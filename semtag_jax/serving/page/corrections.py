"""Checks a correction, and writes it as the line of a file of pairs. The browser keeps it."""

import contextlib
import dataclasses
import datetime
import hashlib
import json
from typing import Any, NamedTuple

from data_pipeline import InputError, MeaningError, text
from data_pipeline.entities import Raw
from data_pipeline.example import Example
from data_pipeline.execution.tables import official
from data_pipeline.files import pairs_file
from data_pipeline.formalisms import Tree, tree
from data_pipeline.formalisms.frames import Framed
from data_pipeline.formalisms.table_sql import Query
from data_pipeline.grounding import UNKNOWN_VALUE
from data_pipeline.schemas import Schema
from data_pipeline.table import Table
from semtag_jax.prediction import Parser
from semtag_jax.serving.page import about


class Correction(NamedTuple):
    """A pair that training will take.

    Attributes:
        key: Equal for two corrections if the later should replace the earlier.
        question: As it was asked.
        meaning: In the spacing and quoting of the parser's own meanings.
        line: Its line of corrections.jsonl.
        table_line: Its line of corrections.tables.jsonl, if the question is about a table.
    """

    key: str
    question: str
    meaning: str
    line: str
    table_line: str | None = None


def checked(
    pair: Example, parser: Parser, asked_at: datetime.datetime, *, with_rows: bool
) -> Correction:
    """Returns a pair as a correction, or raises `InputError` if training could not use it.

    No query is run, or the page would let anyone read the whole database.

    Args:
        pair: Its `now` is the one that the person set, if any.
        parser: Gives the notation, and the tools or tables that the meaning has to fit.
        asked_at: The time that the question was parsed for. It serves if the pair has no `now`
            and may need one, as the date for "tomorrow" does.
        with_rows: Whether the line of the pair's table may have its rows.
    """
    question, formalism = pair.utterance.strip(), parser.preprocessor.formalism
    if not pair.meaning.strip():
        raise InputError("the meaning is empty")
    pairs_file.check_pair(pair)
    Raw().split(question)
    try:
        parsed = formalism.parse(pair.meaning.strip())
    except MeaningError as error:
        raise InputError(f"this is not well formed as {formalism.name}: {error}") from None
    meaning = formalism.write(tree.tokens(parsed))
    _check_names(meaning, parsed, parser)
    if pair.context:
        table = pair.context if with_rows else dataclasses.replace(pair.context, rows=())
        return _about_a_table(question, meaning, table)
    row = {"question": question, "meaning": _as_data(meaning)}
    if now := pair.now or (asked_at if _has_unspelled_value(question, parsed) else None):
        row["now"] = now.isoformat()
    return Correction(text.question_key(question), question, meaning, _line(row))


def _check_names(meaning: str, parsed: Tree, parser: Parser) -> None:
    """Raises `InputError` unless a well formed meaning fits the tools or the tables."""
    formalism, tools = parser.preprocessor.formalism, parser.preprocessor.tools
    if any(leaf.phrase == UNKNOWN_VALUE for leaf in tree.entities(parsed)):
        raise InputError(f"put the right value in place of {UNKNOWN_VALUE}")
    calls = formalism.calls(parsed) if tools and isinstance(formalism, Framed) else []
    if tools and (faults := tools.faults(calls)):
        raise InputError("; ".join(faults))
    if tables := about.database_tables(parser):
        Schema(tables).check(meaning)


def _about_a_table(question: str, meaning: str, table: Table) -> Correction:
    """Training reads such pairs in WikiSQL's format, which has the tables in a second file."""
    query = official(meaning, table)
    if "error" in query:
        raise InputError(query["error"])
    Query.from_json(query["query"], table.columns)  # This limits the number of conditions.
    name = hashlib.sha256(ascii((table.header, table.rows)).encode()).hexdigest()[:12]
    row = {"question": question, "table_id": name, "sql": query["query"]}
    key = f"{name} {text.question_key(question)}"
    return Correction(key, question, meaning, _line(row), _line(table.to_json() | {"id": name}))


def _has_unspelled_value(question: str, meaning: Tree) -> bool:
    said = question.casefold()
    return any(leaf.phrase.casefold() not in said for leaf in tree.entities(meaning))


def _as_data(meaning: str) -> Any:
    """Returns JSON as data, which is easier to read, if training would write it back the same."""
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(data := json.loads(meaning), dict | list) and _line(data) == meaning:
            return data
    return meaning


def _line(row: Any) -> str:
    return json.dumps(row, ensure_ascii=False)
