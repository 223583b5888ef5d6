"""WikiSQL's format: questions in X.jsonl, about the tables in X.tables.jsonl."""

import functools
import pathlib
from collections.abc import Callable, Mapping
from typing import Any

from data_pipeline import InputError
from data_pipeline.example import Example
from data_pipeline.files import columns, json_records
from data_pipeline.files.plain_text import read_text
from data_pipeline.files.rows import FileContents, Row, values
from data_pipeline.files.user_file import UserFile
from data_pipeline.formalisms.table_sql import Query
from data_pipeline.table import Table

TABLES_SUFFIX = ".tables.jsonl"


def is_tables(file: UserFile) -> bool:
    return file.path.name.endswith(TABLES_SUFFIX)


def fits(file: UserFile) -> bool:
    if file.columns or not file.is_json:
        return False
    rows, _ = file.json_rows
    tables = file.path.with_suffix(TABLES_SUFFIX)
    return any(_is_question(row.value, tables) for row in rows)


def read(file: UserFile) -> FileContents:
    """Returns the questions, and a writer that also puts the tables beside every side."""
    rows, render = file.json_rows
    tables = file.path.with_suffix(TABLES_SUFFIX)
    example = reader(tables)
    return FileContents(
        [row.then(example) for row in rows],
        lambda side, lines: render(side, lines) | {side + TABLES_SUFFIX: read_text(tables)},
    )


def _is_question(value: Any, tables: pathlib.Path) -> bool:
    """Returns whether decoded JSON is a question about a table, and not just an ordinary pair."""
    if not (isinstance(value, dict) and "table_id" in value and isinstance(value.get("sql"), dict)):
        return False
    return tables.exists() or sum(map(columns.is_usual, value)) <= 2  # "question" and "sql".


def reader(tables: pathlib.Path) -> Callable[[Row], Example]:
    """Returns what makes a pair of a decoded question, with its table from this file."""
    if not tables.exists():
        raise InputError(f"{tables} is missing. Questions in WikiSQL's format need their tables.")
    rows = json_records.decode_lines(tables, read_text(tables))
    parsed = values([row.then(_table) for row in rows])
    return functools.partial(_example, {table.id: table for table in parsed})


def _table(row: Row) -> Table:
    match row.value:
        case {"id": str(), "header": list()}:
            return Table.from_json(row.value)
    raise InputError('a table in WikiSQL\'s format needs a text "id" and a list as its "header".')


def _example(tables: Mapping[str, Table], row: Row) -> Example:
    match row.value:
        case {"question": str(question), "table_id": str(name), "sql": sql} if question.strip():
            if not (table := tables.get(name)):
                raise InputError(f"the tables file has no table {name!r}. Add it.")
            query = Query.from_json(sql, table.columns)
            return Example(
                question, query.write(), template=query.template, origin=row.origin, context=table
            )
    raise InputError(
        "WikiSQL's format needs a 'question' that is not empty, a text 'table_id' and 'sql'."
    )
