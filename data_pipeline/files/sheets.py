"""A CSV or TSV file of any columns, such as the table that a question is about."""

import collections
import itertools
import logging
import os
import re
from collections.abc import Callable, Sequence

from data_pipeline.errors import InputError
from data_pipeline.files import numbers
from data_pipeline.files.cells import DELIMITERS, MAX_TITLE_ROWS, Record, records, samples
from data_pipeline.files.plain_text import read_text

_logger = logging.getLogger(__name__)

_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)

_Column = Sequence[str]


def read(path: str | os.PathLike[str]) -> tuple[list[str], list[list[str | None]]]:
    """Returns the header and the rows. Empty cells are None, and numbers have decimal points."""
    text = read_text(path)
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise InputError(f"{path} is JSON. Save the table as CSV, with a header.")
    delimiter = _delimiter(text)
    found = list(records(text, delimiter))
    if not found:
        raise InputError(f"{path} is empty. Give a CSV file with a header.")
    header, *body = _without_titles(path, found)
    _check(path, header, body)
    rows = [header.cells, *(record.cells for record in body if record.cells != header.cells)]
    stripped = ([cell.strip() for cell in row] for row in rows)
    named = [column for column in itertools.zip_longest(*stripped, fillvalue="") if any(column)]
    names = [column[0] for column in named]
    respelled = _with_points(path, names, [column[1:] for column in named], delimiter)
    columns = [_numbers_only(column) or column for column in respelled]
    _warn(path, names, columns)
    return names, [[cell or None for cell in row] for row in zip(*columns, strict=True)]


def _delimiter(text: str) -> str:
    """Returns the delimiter that cuts the most rows. With none for half, there is one column."""
    sampled = samples(text)
    cut = {key: sum(len(record.cells) > 1 for record in sampled[key]) for key in DELIMITERS}
    best = max(cut, key=cut.__getitem__)
    return best if 2 * cut[best] >= len(sampled[best]) else "\t"


def _without_titles(path: str | os.PathLike[str], found: list[Record]) -> list[Record]:
    ((width, _),) = collections.Counter(map(_extent, found[::-1])).most_common(1)

    def is_title(record: Record) -> bool:
        is_short = _extent(record) == 1 or 2 * len(record.cells) <= width
        return is_short and _extent(record) < width and not record.problem

    titles = list(itertools.takewhile(is_title, found[:MAX_TITLE_ROWS]))
    for title in titles:
        origin = f"{path}, line {title.line}"
        _logger.warning("%s is above the header, so it is not read: %.80s", origin, title.text)
    return found[len(titles) :]


def _extent(record: Record) -> int:
    """Returns the number of cells, up to the last that is filled."""
    return max((n for n, cell in enumerate(record.cells, start=1) if cell.strip()), default=0)


def _check(path: str | os.PathLike[str], header: Record, body: Sequence[Record]) -> None:
    for record in (header, *body):
        if record.problem:
            raise InputError(f"{path}, line {record.line}: {record.problem}")
        if _extent(record) > len(header.cells):
            raise InputError(
                f"{path}, line {record.line}: there are {_extent(record)} cells, but the header "
                f"has {len(header.cells)}. Put each cell in quotes, or name every column."
            )


def _warn(path: str | os.PathLike[str], names: Sequence[str], columns: Sequence[_Column]) -> None:
    """Points out what would make sums and comparisons silently wrong."""
    for name, column in zip(names, columns, strict=True):
        filled = [cell for cell in column if not numbers.is_missing(cell)]
        others = [cell for cell in filled if not numbers.is_number(cell)]
        if 0 < 2 * len(others) < len(filled):
            _logger.warning(
                "%s: the column %r is compared as text, because %.40r is not a number.",
                *(path, name, others[0]),
            )
    if columns[0] and _TOTAL.fullmatch(columns[0][-1]):
        _logger.warning("%s: the last row looks like a total, but counts like any other.", path)


def _numbers_only(column: _Column, respell: Callable[[str], str] = str) -> _Column:
    """Returns the cells with gaps left empty, or nothing if this is no column of numbers."""
    cells = ["" if numbers.is_missing(cell) else respell(cell) for cell in column]
    return cells if any(cells) and all(map(numbers.is_number, filter(None, cells))) else []


def _with_points(
    path: str | os.PathLike[str], names: Sequence[str], columns: list[_Column], delimiter: str
) -> list[_Column]:
    """Respells decimal commas. A column like "1.234" reads both ways, and follows the others."""
    points = [_numbers_only(column) for column in columns]
    commas = [_numbers_only(column, numbers.with_point) for column in columns]
    both = list(zip(points, commas, strict=True))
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
