"""Checks a query against a database's tables, without the database's rows."""

import contextlib
import dataclasses
import sqlite3
from collections.abc import Iterable, Mapping, Sequence

from data_pipeline import MeaningError
from data_pipeline.formalisms.literals import quote
from data_pipeline.formalisms.sql.statements import read_only


@dataclasses.dataclass(frozen=True)
class Schema:
    """The columns of each table, which are enough to tell most queries that would fail."""

    tables: Mapping[str, Sequence[str]]

    def check(self, query: str, markers: Iterable[str] = ()) -> None:
        """Raises `MeaningError` if SQLite cannot compile the query against these tables."""
        with contextlib.closing(sqlite3.connect(":memory:")) as connection:
            for table, columns in self.tables.items():
                connection.execute(f"CREATE TABLE {_name(table)} ({','.join(map(_name, columns))})")
            try:
                connection.execute("EXPLAIN " + read_only(query, [(m, "0") for m in markers]))
            except (sqlite3.Error, ValueError) as error:
                raise MeaningError(f"the query does not fit the database: {error}") from error


def _name(name: str) -> str:
    return quote(name, '"')
