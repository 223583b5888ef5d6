"""Answers queries over a table.

Scoring keeps to the rules of WikiSQL's official evaluator. A user's answers also know codes, units
and grouped digits.
"""

import collections
import contextlib
import dataclasses
import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from typing import Any

from data_pipeline import MeaningError
from data_pipeline.example import Example
from data_pipeline.execution.executor import Answer, Executor
from data_pipeline.formalisms.table_sql import (
    AGGREGATORS,
    OPERATORS,
    Condition,
    Query,
    column_token,
)
from data_pipeline.table import Cell, Table
from data_pipeline.values import cell_numbers

_FIRST_NUMBER = re.compile(r"[-+]?\d*\.\d+|\d+")
_LONG_CODE = re.compile(r"\d{19,}")  # More than a number holds exactly.
# Nobody types these in a question, but editors put them in cells.
_AS_TYPED = str.maketrans("\N{NO-BREAK SPACE}‘’“”", " ''\"\"")
_COMPUTED = ("COUNT", "SUM", "AVG")


def answer(meaning: str, table: Table) -> tuple[str, list[Cell]]:
    """Returns the query with its values spelled as the table has them, and the cells it selects.

    Text is compared without case, and "real" columns as numbers. Raises `MeaningError` if the query
    is malformed, names an unknown column, or needs a number where there is none.
    """
    query, _, cells = _answer(meaning, table)
    return query.write(), cells


def finds_rows(meaning: str, table: Table) -> bool:
    """Returns whether any row meets the conditions. Raises `MeaningError` as `answer` does."""
    query, compared, _ = _answer(meaning, table)
    return bool(_execute(dataclasses.replace(query, aggregator="SELECT"), compared))


class TableExecutor(Executor):
    """Runs queries on each example's own table."""

    def compare(self, prediction: str, example: Example) -> bool | None:
        """Returns whether the prediction gives the gold answer, or None if there is none."""
        table = example.context
        if not (table and table.rows) or (gold := _multiset(example.meaning, table)) is None:
            return None
        return _multiset(prediction, table) == gold

    def run(self, meaning: str, table: Table | None = None) -> Answer:
        assert table is not None
        query, compared, cells = _answer(meaning, table)
        name = (
            query.column if query.aggregator == "SELECT" else f"{query.aggregator}({query.column})"
        )
        warnings = tuple(_doubts(Query.read(meaning), table, compared)) if table.rows else ()
        return Answer(query.write(), (name,), tuple((cell,) for cell in cells), True, warnings)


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


def _answer(meaning: str, table: Table) -> tuple[Query, Table, list[Cell]]:
    """Returns the respelled query, the table as that compares it, and the cells."""
    compared = _retyped(query := Query.read(meaning), table)
    if query.aggregator in ("SUM", "AVG") and table.rows and not _is_real(query.column, compared):
        raise MeaningError(f"{query.aggregator} needs numbers, and {query.column!r} holds text")
    conditions = tuple(c._replace(value=_respelled(c, compared)) for c in query.conditions)
    query, selected = dataclasses.replace(query, conditions=conditions), _index(query.column, table)
    is_cell = query.aggregator not in _COMPUTED
    answer = [
        table.rows[row - 1][selected] if is_cell and row else value
        for value, row in _execute(query, compared)
    ]
    return query, compared, answer


def _doubts(query: Query, table: Table, compared: Table) -> Iterator[str]:
    for column in _measured(query):
        if not _is_real(column, compared):
            yield (
                f"{column_token(column)} holds text, or amounts in several units, so it was "
                "compared in alphabetical order"
            )
    for column, _, value in query.conditions:
        is_plain = any(map(cell_numbers.is_number, (value, cell_numbers.with_point(value))))
        if is_plain or not _is_real(column, compared):
            continue
        index = _index(column, table)
        if not cell_numbers.amounts({value, *(str(row[index]) for row in table.rows)}):
            yield f"{value!r} was taken as {cell_numbers.first(value)}, in its column's unit"


def _measured(query: Query) -> list[str]:
    """Returns the columns that a query orders or adds up."""
    selected = [] if query.aggregator in ("SELECT", "COUNT") else [query.column]
    ordered = (column for column, operator, _ in query.conditions if operator != "=")
    return list(dict.fromkeys([*selected, *ordered]))


def _retyped(query: Query, table: Table) -> Table:
    """Makes numbers of amounts such as "95 cm", and text of codes such as "02134" beside "2134"."""
    if not table.rows:
        return table
    types, columns = list(table.types), list(zip(*table.rows, strict=True))
    for column, _, value in query.conditions:
        texts = set(map(str, columns[index := _index(column, table)]))
        if _is_real(column, table) and value in texts:
            has_twin = any(
                cell_numbers.parse(text) == cell_numbers.parse(value) for text in texts - {value}
            )
            types[index] = "text" if has_twin or _LONG_CODE.fullmatch(value) else "real"
    for column in _measured(query):
        cells = columns[index := _index(column, table)]
        if _is_real(column, table):
            types[index] = "real"
        elif sizes := cell_numbers.amounts(set(map(str, cells))):
            types[index], columns[index] = "real", tuple(sizes.get(str(cell)) for cell in cells)
    if tuple(types) == table.types:
        return table
    return Table(table.header, list(zip(*columns, strict=True)), types)


def _index(column: str, table: Table) -> int:
    if column not in table.columns:
        raise MeaningError(f"the table has no column {column_token(column)}")
    return table.columns.index(column)


def _is_real(column: str, table: Table) -> bool:
    index = _index(column, table)
    return bool(table.types) and table.types[index] == "real"


def _respelled(condition: Condition, table: Table) -> str:
    column, _, value = condition
    if _is_real(column, table):
        if (number := cell_numbers.first(value)) is None:
            raise MeaningError(f"{column!r} holds numbers, and {value!r} is not one")
        return str(number).removesuffix(".0")
    index, wanted = _index(column, table), _comparable(value, False)
    same = (str(row[index]) for row in table.rows if _comparable(row[index], False) == wanted)
    return next(same, value)


def _execute(query: Query, table: Table) -> list[tuple[Cell, int]]:
    """Returns each value with its row's number, which for MAX and MIN is that of the extreme."""
    # SQLite gets only these columns, by number, so no name or value enters a statement.
    names = [query.column, *(condition.column for condition in query.conditions)]
    used, is_real = [_index(n, table) for n in names], [_is_real(n, table) for n in names]
    values = [
        _number_in(condition.value) if real else _comparable(condition.value, real)
        for condition, real in zip(query.conditions, is_real[1:], strict=True)
    ]
    rows = [list(map(_comparable, (row[i] for i in used), is_real)) for row in table.rows]
    try:
        return _select(query, rows, values)
    except (ValueError, sqlite3.Error) as error:  # Text that cannot be encoded, or a sum too large.
        raise MeaningError(f"the query failed: {error}") from error


def _select(query: Query, rows: list[list[Cell]], values: list[Cell]) -> list[tuple[Cell, int]]:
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
        return cell_numbers.parse(str(cell))
    return unicodedata.normalize("NFC", str(cell)).lower().translate(_AS_TYPED)


def _number_in(value: str) -> Cell:
    """Falls back on the official evaluator's first number, which knows no grouping."""
    for text in (value, cell_numbers.with_point(value), *_FIRST_NUMBER.findall(value)[:1]):
        if (number := cell_numbers.parse(text)) is not None:
            return number
    raise MeaningError(f"{value!r} is not a number")


def _multiset(meaning: str, table: Table) -> collections.Counter[Cell] | None:
    try:
        results = _execute(Query.read(meaning), table)
    except MeaningError:
        return None
    # Rounded, because a sum of floats depends on the order of its terms.
    return collections.Counter(
        float(f"{value:.12g}") if isinstance(value, float) else value for value, _ in results
    )
