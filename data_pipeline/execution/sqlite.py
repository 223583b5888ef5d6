"""Runs predicted and gold SQL on a SQLite file, and compares their answers."""

import collections
import concurrent.futures
import contextlib
import dataclasses
import itertools
import math
import pathlib
import sqlite3
import threading
from collections.abc import Iterator, Sequence

from data_pipeline import MeaningError
from data_pipeline.errors import DatabaseError, DatabaseLockedError
from data_pipeline.example import Example
from data_pipeline.execution.executor import Answer, Executor
from data_pipeline.files import sqlite_file
from data_pipeline.formalisms import Sql
from data_pipeline.formalisms.sql.statements import read_only
from data_pipeline.table import Cell, Table

ResultRow = tuple[int | float | str | bytes | None, ...]

TOLERANCE = 1e-6
MAX_ROWS = 1_000_000
MAX_ROWS_SHOWN = 1000

_MAX_VALUE_BYTES = 10_000_000
_STEPS_PER_STOP_CHECK = 1000
_SQL = Sql()


@dataclasses.dataclass(frozen=True)
class SqliteExecutor(Executor):
    """A database that queries can only read. Each has its own connection, so threads may share it.

    Every method raises `DatabaseError` if the file cannot be read. A lock is waited for once:
    while it lasts, later queries fail at once.

    Attributes:
        path: The SQLite file.
        time_limit: The seconds after which a query fails.
    """

    path: str | pathlib.Path
    time_limit: float = 5.0
    _was_locked: threading.Event = dataclasses.field(
        default_factory=threading.Event, init=False, repr=False, compare=False
    )

    def __post_init__(self) -> None:
        """Refuses a wrong path at once. A lock will pass, so that is no reason to refuse."""
        with contextlib.suppress(DatabaseLockedError), self._reading():
            pass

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
        tables = {}
        with self._reading() as connection:
            for name in sqlite_file.table_names(connection, views=True):
                with contextlib.suppress(sqlite3.Error):  # A broken view fails in queries too.
                    columns = connection.execute("SELECT name FROM pragma_table_xinfo(?)", [name])
                    tables[name] = [column for (column,) in columns]
        return tables

    def answer(
        self, query: str, entities: Sequence[tuple[str, str]] = (), *, max_rows: int = MAX_ROWS
    ) -> list[ResultRow] | None:
        """Returns the rows, or None if the query fails, writes, or passes the time or row limit."""
        try:
            _, rows = self._select(query, entities, max_rows + 1)
        except MeaningError:
            return None
        return rows if len(rows) <= max_rows else None

    def run(self, meaning: str, table: Table | None = None) -> Answer:
        columns, rows = self._select(meaning, (), MAX_ROWS_SHOWN + 1)
        shown = tuple(tuple(map(_shown, row)) for row in rows[:MAX_ROWS_SHOWN])
        return Answer(meaning, columns, shown, whole=len(rows) == len(shown))

    def _select(
        self, query: str, entities: Sequence[tuple[str, str]], count: int
    ) -> tuple[tuple[str, ...], list[ResultRow]]:
        """Returns the names of the columns, and the first `count` rows."""
        try:
            with self._reading() as connection:
                return _fetch(connection, read_only(query, entities), count, self.time_limit)
        except DatabaseError:
            raise
        except TimeoutError:
            raise MeaningError(f"the query was stopped after {self.time_limit:g} seconds") from None
        except (sqlite3.Error, ValueError) as error:  # ValueError: no query, or bad text.
            raise MeaningError(f"the query failed: {error}") from error

    @contextlib.contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        try:
            with sqlite_file.reading(self.path, wait=not self._was_locked.is_set()) as connection:
                self._was_locked.clear()
                connection.text_factory = lambda text: text.decode(errors="surrogateescape")
                connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
                yield connection
        except DatabaseLockedError:
            self._was_locked.set()
            raise


def _fetch(
    connection: sqlite3.Connection, sql: str, count: int, seconds: float
) -> tuple[tuple[str, ...], list[ResultRow]]:
    """Works in another thread: sqlite3 discards what a signal handler raises in a callback."""
    stop, cursor = threading.Event(), connection.cursor()
    connection.set_progress_handler(stop.is_set, _STEPS_PER_STOP_CHECK)
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        try:
            rows = pool.submit(lambda: cursor.execute(sql).fetchmany(count)).result(seconds)
        finally:
            stop.set()
    return tuple(name for name, *_ in cursor.description or ()), rows


def _shown(value: Cell | bytes) -> Cell:
    """JSON has no bytes and no infinity."""
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    return str(value) if isinstance(value, float) and math.isinf(value) else value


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
