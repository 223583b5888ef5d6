"""TSV and CSV files, with or without a header."""

import functools
import pathlib
import re
import statistics
from collections.abc import Sequence

from data_pipeline import InputError
from data_pipeline.files import cells
from data_pipeline.files import columns as column_names
from data_pipeline.files.example import Example, pair
from data_pipeline.files.rows import Render, Row, render_lines

_NAME = re.compile(r"([^\W\d][\w-]*( [\w-]+){0,2})?")
_MEANING = re.compile(r"[({]|^\[|^select\b.*\bfrom\b", re.IGNORECASE | re.DOTALL)


def read(path: pathlib.Path, text: str, columns: Sequence[str]) -> tuple[list[Row], Render]:
    """Returns the rows of a table, and their writer."""
    named = functools.partial(_named_positions, columns)
    delimiter, rows = cells.read(path, text, is_header=named)
    rows = cells.from_header(rows, named)
    header = rows.pop(0) if rows and named(rows[0]) else None
    if header:
        width, positions = len(header.value), named(header)
    else:
        width, positions = _without_header(path, rows, delimiter, columns)

    def example(row: Row) -> Example:
        if header and row.value == header.value:
            raise InputError("the header appears again. Remove this row.")
        if len(cells.within(width, row)) < (needed := max(positions[:2]) + 1):
            remedy = f"Put {cells.DELIMITERS[delimiter]} between the cells."
            raise InputError(f"the row ends before column {needed}. {remedy}")
        return pair(row.origin, *(row.value[n] for n in positions if n < len(row.value)))

    suffix = path.suffix if path.suffix.lower() in (".tsv", ".csv") else ".txt"
    render = render_lines(suffix, [header.original] if header else [])
    return [row.then(example) for row in rows], render


def _named_positions(columns: Sequence[str], row: Row) -> list[int]:
    """Returns where the wanted columns are, if this row is a header."""
    if numbers := column_names.numbered(columns):
        return numbers if sum(map(column_names.is_usual, row.value)) > 1 else []
    return column_names.find(row.value, columns, row.origin)


def _without_header(
    path: pathlib.Path, rows: Sequence[Row], delimiter: str, columns: Sequence[str]
) -> tuple[int, list[int]]:
    """Returns the number of columns, and where the wanted ones are."""
    cut = [row for row in rows if len(cells.filled(row)) > 1]
    if not cut:
        raise InputError(
            f"{rows[0].origin if rows else path}: cannot find two columns. Put a tab between each "
            "utterance and its meaning, or save the file as CSV with a header."
        )
    width = min(statistics.multimode(len(row.value) for row in cut))
    if numbers := column_names.numbered(columns):
        return width, numbers
    if columns or _looks_like_header(cut):
        raise column_names.not_found(cut[0].value, columns, cut[0].origin)

    regular = [row for row in cut if len(row.value) == width]
    positions = sorted({index for row in regular for index in cells.filled(row)})
    first, second = ([row.value[index].strip() for row in regular] for index in positions[:2])
    # A third column is a category, unless it is half a meaning or the first holds identifiers.
    if len(positions) > (3 if delimiter == "\t" and " " in "".join(first) else 2):
        doubt = f"there are {len(positions)} columns and no header that tells them apart"
    elif _share_of_meanings(first) > 0.5 > _share_of_meanings(second):
        doubt = "there is no header, and the first column looks like the meanings"
    else:
        return width, positions
    raise InputError(f"{cut[0].origin}: {doubt}. {column_names.REMEDY}")


def _share_of_meanings(column: Sequence[str]) -> float:
    return statistics.fmean(cell.isupper() or bool(_MEANING.search(cell)) for cell in column)


def _looks_like_header(rows: Sequence[Row]) -> bool:
    """Returns whether the first row has a usual name, or is only names in a style of its own."""

    def style(row: Row) -> tuple[bool, ...]:
        only_names = all(_NAME.fullmatch(cell.strip()) for cell in row.value)
        utterance, meaning, *_ = (row.value[index] for index in cells.filled(row))
        return only_names, utterance.isupper(), meaning.isupper(), meaning.islower()

    first, *others = map(style, rows)
    stands_out = first[0] and bool(others) and first not in others
    return stands_out or any(map(column_names.is_usual, rows[0].value[:2]))
