"""Reads the table that a question is about from a file."""

import os
from collections.abc import Sequence

from data_pipeline import InputError
from data_pipeline.files import sheets
from data_pipeline.table import Table


def read_table(path: str | os.PathLike[str]) -> Table:
    """Returns the table in a CSV or TSV file with a header. Its empty cells are None."""
    header, rows = sheets.read(path)
    try:
        return Table(header, rows)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def one_each(tables: Table | str | os.PathLike[str] | Sequence[Table], count: int) -> list[Table]:
    """Returns the table of each of `count` questions, given one for all or a list."""
    if isinstance(tables, str | os.PathLike):
        return [read_table(tables)] * count
    if isinstance(tables, Table):
        return [tables] * count
    if isinstance(tables, list | tuple) and list(map(type, tables)) == [Table] * count:
        return list(tables)
    raise InputError("table takes a Table, a file name, or a Table for each question")
