"""Answers queries over a table, by the rules of WikiSQL's official evaluator."""

import collections
import contextlib
import dataclasses
import re
import sqlite3
import unicodedata
from typing import Any

from data_pipeline.errors import MeaningError
from data_pipeline.example import Example
from data_pipeline.formalisms.table_sql import AGGREGATORS, OPERATORS, Query, column_token
from data_pipeline.readers import numbers
from data_pipeline.tables.table import Cell, Table

_FIRST_NUMBER = re.compile(r"[-+]?\d*\.\d+|\d+")
# Nobody types these in a question, but editors put them in cells.
_AS_TYPED = str.maketrans("\N{NO-BREAK SPACE}‘’“”", " ''\"\"")
_COMPUTED = ("COUNT", "SUM", "AVG")


def answer(query: str, table: Table) -> list[tuple[Cell]] | None:
    """Returns the rows of the answer, with cells as the table has them.

    Text is compared without case, and "real" columns as numbers. The query fails, giving None, if
    it is malformed, names an unknown column, or compares a "real" column with no number.
    """
    results = _execute(query, table)
    return None if results is None else [(shown,) for _, shown in results]


@dataclasses.dataclass(frozen=True)
class TableExecutor:
    """Runs queries on each example's own table."""

    def compare(self, prediction: str, example: Example) -> bool | None:
        """Returns whether the prediction gives the gold answer, or None if there is none."""
        table = example.context
        if not (table and table.rows) or (gold := _execute(example.meaning, table)) is None:
            return None
        results = _execute(prediction, table)
        return results is not None and _multiset(results) == _multiset(gold)


def official(prediction: str, table: Table) -> dict[str, Any]:
    """Returns one line of the predictions file that the official evaluator reads."""
    try:
        query = Query.read(prediction)
        conditions = [
            [_index(column, table), OPERATORS.index(operator), value]
            for column, operator, value in query.conditions
        ]
        selected, aggregator = _index(query.column, table), AGGREGATORS.index(query.aggregator)
    except MeaningError as error:
        return {"error": str(error)}
    return {"query": {"sel": selected, "agg": aggregator, "conds": conditions}}


def _index(column: str, table: Table) -> int:
    if column not in table.columns:
        raise MeaningError(f"the table has no column {column_token(column)}")
    return table.columns.index(column)


def _execute(meaning: str, table: Table) -> list[tuple[Cell, Cell]] | None:
    """Returns each value of the answer twice: as it is compared, and as it is shown."""
    try:
        query = Query.read(meaning)
        # SQLite gets only these columns, by number, so no name or value enters a statement.
        used = [
            _index(name, table) for name in (query.column, *(c.column for c in query.conditions))
        ]
        is_real = [bool(table.types) and table.types[index] == "real" for index in used]
        values = [
            _number_in(condition.value) if real else _comparable(condition.value, real)
            for condition, real in zip(query.conditions, is_real[1:], strict=True)
        ]
        rows = [list(map(_comparable, (row[i] for i in used), is_real)) for row in table.rows]
        results = _select(query, rows, values)
    except (ValueError, sqlite3.Error):  # Also text that cannot be encoded, and sums too large.
        return None
    is_cell = query.aggregator not in _COMPUTED
    return [
        (value, table.rows[row - 1][used[0]] if is_cell and row else value)
        for value, row in results
    ]


def _select(query: Query, rows: list[list[Cell]], values: list[Cell]) -> list[tuple[Cell, int]]:
    """Returns each value with its row's number, which for MAX and MIN is that of the extreme."""
    names = [f"c{index}" for index in range(len(values) + 1)]
    selected = "c0" if query.aggregator == "SELECT" else f"{query.aggregator}(c0)"
    tests = [f"c{i} {c.operator} ?" for i, c in enumerate(query.conditions, start=1)]
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE t ({', '.join(names)})")
        connection.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(names))})", rows)
        statement = f"SELECT {selected}, rowid FROM t WHERE {' AND '.join(tests) or 1}"
        return connection.execute(statement, values).fetchall()


def _comparable(cell: Cell, is_real: bool) -> Cell:
    if cell is None:
        return None
    if is_real:
        return numbers.parse(str(cell))
    return unicodedata.normalize("NFC", str(cell)).lower().translate(_AS_TYPED)


def _number_in(value: str) -> Cell:
    """Returns the number that a value spells, or else the first in it, as in "21st"."""
    for text in (value, numbers.with_point(value), *_FIRST_NUMBER.findall(value)[:1]):
        if (number := numbers.parse(text)) is not None:
            return number
    raise MeaningError(f"{value!r} is not a number")


def _multiset(results: list[tuple[Cell, Cell]]) -> collections.Counter[Cell]:
    # Rounded, because a sum of floats depends on the order of its terms.
    return collections.Counter(
        float(f"{value:.12g}") if isinstance(value, float) else value for value, _ in results
    )
