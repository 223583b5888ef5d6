"""What every way of running meanings provides."""

import abc
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from data_pipeline.example import Example
from data_pipeline.table import Cell, Table

Rows = tuple[tuple[Cell, ...], ...]


class Answer(NamedTuple):
    """What a meaning returns.

    Attributes:
        meaning: As it was run. An executor may respell its values to fit the data.
        columns: The name of each column.
        rows: Values that JSON can hold.
        whole: False if there are more rows than these.
        warnings: What may make the rows other than expected.
    """

    meaning: str
    columns: tuple[str, ...]
    rows: Rows
    whole: bool = True
    warnings: tuple[str, ...] = ()


class Executor(abc.ABC):
    """Runs meanings, and changes nothing. Threads may share one."""

    @abc.abstractmethod
    def compare(self, prediction: str, example: Example) -> bool | None:
        """Returns whether the prediction gives the gold answer, or None if the gold fails."""

    @abc.abstractmethod
    def run(self, meaning: str, table: Table | None = None) -> Answer:
        """Returns the answer to show. `table` is the question's own.

        Raises `MeaningError` if the meaning is at fault, and `DatabaseError` if the database is.
        """

    def schema(self) -> Mapping[str, Sequence[str]]:
        """Returns the columns of each SQL table, if queries can be checked against them."""
        return {}
