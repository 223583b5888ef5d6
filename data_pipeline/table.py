"""The table that a question is about."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

from data_pipeline import InputError
from data_pipeline.values import cell_numbers

MAX_COLUMNS = 64

Cell = str | int | float | None

_CONTROLS = re.compile(r"[\x00-\x1f]+")


@dataclasses.dataclass(frozen=True)
class Table:
    """One table. Lists are stored as tuples.

    >>> table = Table(["Moon", "moon", ""], [["Io", "1,822"]])
    >>> table.columns, table.types
    (('Moon', 'moon 2', 'column 3'), ('text', 'real', 'text'))

    Attributes:
        header: The names of the columns, as their source has them.
        rows: The cells, if they are known. Short rows are filled with None.
        types: "text" or "real" for each column. By default, a column of numbers is "real".
        id: The table's name in its corpus.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]] = dataclasses.field(default=(), hash=False, repr=False)
    types: Sequence[str] = ()
    id: str = ""

    def __post_init__(self) -> None:
        header = tuple("" if name is None else str(name) for name in _cells(self.header))
        if not header:
            raise InputError("the table has no columns. Give it a header.")
        if len(header) > MAX_COLUMNS:
            raise InputError(
                f"the table has {len(header)} columns, and the limit is {MAX_COLUMNS}. "
                "Remove those that the question does not need."
            )
        rows = tuple(_cells(row, len(header)) for row in self.rows)
        types = tuple(self.types or map(_type, zip(*rows, strict=True)))
        if types and (len(types) != len(header) or any(t not in ("text", "real") for t in types)):
            raise InputError('the table\'s types must be "text" or "real", one for each column')
        for name, value in (("header", header), ("rows", rows), ("types", types)):
            object.__setattr__(self, name, value)

    @functools.cached_property
    def columns(self) -> tuple[str, ...]:
        """A name for each column that SQL, which ignores case, can tell from the others."""
        names = [_CONTROLS.sub(" ", name).strip() for name in self.header]
        reserved = {name.casefold() for name in names}
        columns: dict[str, str] = {}
        for position, name in enumerate(names, start=1):
            if not name or name.casefold() in columns:
                numbered = (
                    f"{name or 'column'} {n}" for n in itertools.count(2 if name else position)
                )
                name = next(new for new in numbered if new.casefold() not in reserved)
                reserved.add(name.casefold())
            columns[name.casefold()] = name
        return tuple(columns.values())

    def to_json(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        """Reads what `to_json` returns, or a line of a WikiSQL tables file."""
        rows, types = fields.get("rows") or (), fields.get("types") or ()
        if not all(isinstance(field, list | tuple) for field in (rows, types)):
            raise InputError("a table's rows and types must be lists")
        return cls(fields["header"], rows, types, fields.get("id", ""))


def _cells(row: Sequence[Cell], width: int = 0) -> tuple[Cell, ...]:
    """Returns a header, or a row that is filled with None to the header's `width`."""
    if not isinstance(row, list | tuple) or not all(map(isinstance, row, itertools.repeat(Cell))):
        raise InputError(f"a header and rows must be lists of texts or numbers, not {row!r:.60}")
    if width and len(row) > width:
        raise InputError(f"a row has {len(row)} cells, but the header has {width}: {row!r:.60}")
    return (*row, *[None] * (width - len(row)))


def _type(column: Sequence[Cell]) -> str:
    texts = [str(cell) for cell in column if not cell_numbers.is_missing(str(cell))]
    return "real" if texts and all(map(cell_numbers.is_number, texts)) else "text"
