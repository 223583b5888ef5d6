"""Runs predicted and gold SQL on a SQLite file, and compares their answers."""

import collections
import contextlib
import dataclasses
import itertools
import math
import pathlib
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence

from data_pipeline import InputError, MeaningError
from data_pipeline.execution.executor import Executor
from data_pipeline.files import Example, paths
from data_pipeline.formalisms import Sql, tree
from data_pipeline.formalisms.literals import fill_markers, quote, unquote

ResultRow = tuple[int | float | str | bytes | None, ...]

TOLERANCE = 1e-6
MAX_ROWS = 1_000_000

_MAX_VALUE_BYTES = 10_000_000
_STEPS_PER_CLOCK_CHECK = 1000
_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_SQL = Sql()


@dataclasses.dataclass(frozen=True)
class SqliteExecutor(Executor):
    """A database that queries can only read. Each has its own connection, so threads may share it.

    Attributes:
        path: The SQLite file.
        time_limit: The seconds after which a query fails.
    """

    path: str | pathlib.Path
    time_limit: float = 5.0

    def __post_init__(self) -> None:
        try:
            with contextlib.closing(self._connect()) as connection:
                connection.execute("SELECT count(*) FROM sqlite_master")
        except sqlite3.Error as error:
            raise InputError(f"cannot read {self.path} as a SQLite database: {error}") from None

    def compare(self, prediction: str, example: Example) -> bool | None:
        """Returns whether the prediction gives the gold answer, or None if the gold query fails.

        Answers are multisets of rows, ordered only when the gold query orders them.
        """
        gold = self.answer(example.meaning, example.entities)
        if gold is None:
            return None
        rows = self.answer(prediction, example.entities, max_rows=len(gold))
        return rows is not None and _same_answer(rows, gold, ordered=_is_ordered(example.meaning))

    def schema(self) -> dict[str, list[str]]:
        """Returns the columns of each table and view."""
        with contextlib.closing(self._connect()) as connection:
            names = connection.execute(
                "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"
            )
            tables = {}
            for (name,) in names.fetchall():
                with contextlib.suppress(sqlite3.Error):  # A broken view fails in queries too.
                    cursor = connection.execute(f"SELECT * FROM {_name(name)} LIMIT 0")
                    tables[name] = [column for column, *_ in cursor.description]
        return {name: tables[name] for name in tables if not name.startswith("sqlite_")}

    def answer(
        self, query: str, entities: Sequence[tuple[str, str]] = (), *, max_rows: int = MAX_ROWS
    ) -> list[ResultRow] | None:
        """Returns the rows, or None if the query fails, writes, or passes the time or row limit."""
        statement = fill_markers(_single_quoted(query), dict(entities))
        deadline = time.monotonic() + self.time_limit
        with contextlib.closing(self._connect()) as connection:
            connection.set_progress_handler(
                lambda: time.monotonic() > deadline, _STEPS_PER_CLOCK_CHECK
            )
            try:
                cursor = connection.execute(statement)
                rows = cursor.fetchmany(max_rows + 1)
            except (sqlite3.Error, ValueError):  # ValueError: text that cannot be encoded.
                return None
            # An empty string runs without error, but has no columns.
            return rows if cursor.description and len(rows) <= max_rows else None

    def _connect(self) -> sqlite3.Connection:
        address = paths.local(self.path).absolute().as_uri()
        connection = sqlite3.connect(f"{address}?mode=ro", uri=True)
        connection.text_factory = lambda text: text.decode(errors="surrogateescape")
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        connection.set_authorizer(_only_reading)
        return connection


@dataclasses.dataclass(frozen=True)
class Schema:
    """The columns of each table, which are enough to tell most queries that would fail."""

    tables: Mapping[str, Sequence[str]]

    def check(self, query: str, markers: Iterable[str] = ()) -> None:
        """Raises `MeaningError` if SQLite cannot compile the query against these tables."""
        statement = fill_markers(_single_quoted(query), dict.fromkeys(markers, "0"))
        with contextlib.closing(sqlite3.connect(":memory:")) as connection:
            for table, columns in self.tables.items():
                connection.execute(f"CREATE TABLE {_name(table)} ({','.join(map(_name, columns))})")
            connection.set_authorizer(_only_reading)
            try:
                connection.execute(f"EXPLAIN {statement}")
            except (sqlite3.Error, ValueError) as error:
                raise MeaningError(f"the query does not fit the database: {error}") from error


def _name(name: str) -> str:
    return quote(name, '"')


def _only_reading(action: int, *_: object) -> int:
    return sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY


def _single_quoted(query: str) -> str:
    """Requotes values, since SQLite reads `"capital"` as a column wherever there is one."""

    def spell(leaf: tree.Leaf) -> str:
        is_value = leaf.role is tree.Role.ENTITY and leaf.token.startswith('"')
        return quote(unquote(leaf.token)) if is_value else leaf.token

    try:
        return _SQL.write(tree.tokens(tree.respell(_SQL.parse(query), spell)))
    except MeaningError:
        return query  # SQLite has the last word on what is valid.


def _is_ordered(query: str) -> bool:
    tokens = _SQL.tokenize(query)
    depths = itertools.accumulate((token == "(") - (token == ")") for token in tokens)
    return ("ORDER", 0) in zip(tokens, depths, strict=True)


def _same_answer(rows: list[ResultRow], gold: list[ResultRow], *, ordered: bool) -> bool:
    if len(rows) != len(gold):
        return False
    if not ordered:
        # Only rows with no exact partner need the tolerance.
        counts, gold_counts = collections.Counter(rows), collections.Counter(gold)
        rows = sorted((counts - gold_counts).elements(), key=_sort_key)
        gold = sorted((gold_counts - counts).elements(), key=_sort_key)
    return all(map(_same_row, rows, gold))


def _sort_key(row: ResultRow) -> tuple[list[str], list[float]]:
    """Sorts by the rounded values first, so that an error in one number cannot reorder rows."""
    rounded = [f"{value:.4e}" if isinstance(value, int | float) else repr(value) for value in row]
    return rounded, [value for value in row if isinstance(value, int | float)]


def _same_row(row: ResultRow, gold: ResultRow) -> bool:
    return len(row) == len(gold) and all(map(_same_value, row, gold))


def _same_value(value: object, gold: object) -> bool:
    match value, gold:
        case (float() as a, (int() | float()) as b) | (int() as a, float() as b):
            return math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE**2)
    return value == gold
