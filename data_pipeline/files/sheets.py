"""A CSV or TSV file of any columns, such as the table that a question is about."""

import functools
import itertools
import logging
import re
import statistics
from collections.abc import Callable, Sequence

from data_pipeline import InputError
from data_pipeline.files import cells, paths
from data_pipeline.files.plain_text import read_text
from data_pipeline.files.rows import Row, values
from data_pipeline.values import cell_numbers

_logger = logging.getLogger(__name__)

_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)

_Column = Sequence[str]


def read(path: paths.Name) -> tuple[list[str], list[list[str | None]]]:
    """Returns the header and the rows. Empty cells are None, and numbers have decimal points."""
    text = read_text(path)
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise InputError(f"{path} is JSON. Save the table as CSV, with a header.")
    delimiter, lines = cells.read(path, text)
    if not lines:
        raise InputError(f"{path} is empty. Give a CSV file with a header.")
    width = statistics.mode(map(cells.extent, reversed(lines)))
    lines = cells.from_header(lines, lambda row: not _is_title(row, width))
    if _names_groups(lines):
        _logger.warning("%s names groups of columns, and is not read.", lines.pop(0).origin)
    fitted = functools.partial(cells.within, len(lines[0].value))
    header, *body = values([row.then(fitted) for row in lines])
    rows = [header, *(row for row in body if row != header)]
    stripped = ([cell.strip() for cell in row] for row in rows)
    named = [column for column in itertools.zip_longest(*stripped, fillvalue="") if any(column)]
    names = [column[0] for column in named]
    respelled = _with_points(path, names, [column[1:] for column in named], delimiter)
    columns = [_numbers_only(column) or column for column in respelled]
    _warn(path, names, columns)
    filled = filter(any, zip(*columns, strict=True))
    return names, [[cell or None for cell in row] for row in filled]


def _is_title(row: Row, width: int) -> bool:
    is_short = cells.extent(row) == 1 or 2 * len(row.value) <= width
    return is_short and cells.extent(row) < width and not row.problem


def _names_groups(rows: Sequence[Row]) -> bool:
    """Returns whether the first row has gaps, and the second names a column of numbers."""
    if len(rows) < 3 or any(row.problem for row in rows):
        return False
    groups, names, *body = (row.value for row in rows)
    has_gaps = not all(map(str.strip, groups[1:]))
    if not has_gaps or any(
        cell_numbers.is_missing(name) or cell_numbers.is_number(name) for name in names
    ):
        return False
    return any(map(_numbers_only, itertools.zip_longest(*body, fillvalue="")))


def _warn(path: paths.Name, names: Sequence[str], columns: Sequence[_Column]) -> None:
    """Points out what would make sums and comparisons silently wrong."""
    for name, column in zip(names, columns, strict=True):
        filled = [cell for cell in column if not cell_numbers.is_missing(cell)]
        others = [cell for cell in filled if not cell_numbers.is_number(cell)]
        if 0 < 2 * len(others) < len(filled):
            _logger.warning(
                "%s: the column %r is compared as text, because %.40r is not a number.",
                *(path, name, others[0]),
            )
    if columns[0] and _TOTAL.fullmatch(columns[0][-1]):
        _logger.warning("%s: the last row looks like a total, but counts like any other.", path)


def _numbers_only(column: _Column, respell: Callable[[str], str] = str) -> _Column:
    """Returns the cells with gaps left empty, or nothing if this is no column of numbers."""
    texts = ["" if cell_numbers.is_missing(cell) else respell(cell) for cell in column]
    return texts if any(texts) and all(map(cell_numbers.is_number, filter(None, texts))) else []


def _with_points(
    path: paths.Name, names: Sequence[str], columns: list[_Column], delimiter: str
) -> list[_Column]:
    """Respells decimal commas. A column like "1.234" reads both ways, and follows the others."""
    both = [(_numbers_only(c), _numbers_only(c, cell_numbers.with_point)) for c in columns]
    has_points = any(point and not comma for point, comma in both)
    has_commas = any(comma and not point for point, comma in both)
    prefers_commas = has_commas and not has_points
    if (delimiter == ";" and has_points == has_commas) or (delimiter == "," and prefers_commas):
        for name, (point, comma) in zip(names, both, strict=True):
            if point and comma and point != comma:
                _logger.warning(
                    "%s: in the column %r, %r is read as the decimal mark. If that is wrong, save "
                    "the numbers with decimal points and no grouping of thousands.",
                    *(path, name, "," if prefers_commas else "."),
                )
    return [
        comma if comma and (prefers_commas or not point) else column
        for column, (point, comma) in zip(columns, both, strict=True)
    ]
