"""WikiSQL's format: questions in X.jsonl, about the tables in X.tables.jsonl."""

import pathlib
from collections.abc import Mapping, Sequence
from typing import Any

from data_pipeline import InputError
from data_pipeline.files import columns, json_records
from data_pipeline.files.example import Example
from data_pipeline.files.plain_text import read_text
from data_pipeline.files.rows import Render, Row, values
from data_pipeline.files.table import Table
from data_pipeline.formalisms.table_sql import Query

TABLES_SUFFIX = ".tables.jsonl"


def is_question(value: Any, tables: pathlib.Path) -> bool:
    """Returns whether decoded JSON is a question about a table, and not just an ordinary pair."""
    if not (isinstance(value, dict) and "table_id" in value and isinstance(value.get("sql"), dict)):
        return False
    return tables.exists() or sum(map(columns.is_usual, value)) <= 2  # "question" and "sql".


def read(rows: Sequence[Row], render: Render, tables: pathlib.Path) -> tuple[list[Row], Render]:
    """Gives each decoded question its table. The writer puts the tables beside every side."""
    if not tables.exists():
        raise InputError(f"{tables} is missing. Questions in WikiSQL's format need their tables.")
    text = read_text(tables)
    found = values([row.then(_table) for row in json_records.decode_lines(tables, text)])
    by_id = {table.id: table for table in found}
    rows = [row.then(lambda row: _example(row, by_id)) for row in rows]
    return rows, lambda side, lines: render(side, lines) | {side + TABLES_SUFFIX: text}


def _table(row: Row) -> Table:
    match row.value:
        case {"id": str(), "header": list()}:
            return Table.from_json(row.value)
    raise InputError('a table in WikiSQL\'s format needs a text "id" and a list as its "header".')


def _example(row: Row, tables: Mapping[str, Table]) -> Example:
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
