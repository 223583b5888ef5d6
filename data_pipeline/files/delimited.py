"""TSV and CSV files, with or without a header."""

import functools
import pathlib
import re
import statistics
from collections.abc import Sequence

from data_pipeline import InputError
from data_pipeline.files import cells
from data_pipeline.files import columns as column_names
from data_pipeline.files.records import UNNAMED, Fields, Records, fields
from data_pipeline.files.rows import Row, render_lines
from data_pipeline.files.user_file import UserFile

_NAME = re.compile(r"([^\W\d][\w-]*( [\w-]+){0,2})?")
_MEANING = re.compile(r"[({]|^\[|^select\b.*\bfrom\b", re.IGNORECASE | re.DOTALL)


def read(file: UserFile) -> Records:
    """Returns the rows of a table, with their cells named by the header or by their places."""
    path, columns = file.path, file.columns
    is_header = functools.partial(_is_header, columns)
    delimiter, rows = cells.read(path, file.text, is_header)
    rows = cells.from_header(rows, is_header)
    header = rows.pop(0) if rows and is_header(rows[0]) else None
    if header:
        width, positions = len(header.value), _named_positions(columns, header)
    else:
        width, positions = _without_header(path, rows, delimiter, columns)
    if header and not column_names.numbered(columns):
        names = dict(enumerate(header.value))
    else:
        names = dict(zip(positions, columns or UNNAMED, strict=False))
    needed = max(positions[:2], default=1) + 1

    def named(row: Row) -> Fields:
        if header and row.value == header.value:
            raise InputError("the header appears again. Remove this row.")
        if len(cells.within(width, row)) < needed:
            remedy = f"Put {cells.DELIMITERS[delimiter]} between the cells."
            raise InputError(f"the row ends before column {needed}. {remedy}")
        return fields((name, row.value[n]) for n, name in names.items() if n < len(row.value))

    suffix = path.suffix if path.suffix.lower() in (".tsv", ".csv") else ".txt"
    render = render_lines(suffix, [header.original] if header else [])
    return Records(list(names.values()), [row.then(named) for row in rows], render, columns)


def _is_header(columns: Sequence[str], row: Row) -> bool:
    known = {column_names.normalize(cell) for cell in row.value if column_names.is_known(cell)}
    return bool(_named_positions(columns, row)) or (not columns and len(known) > 1)


def _named_positions(columns: Sequence[str], row: Row) -> list[int]:
    """Returns where the utterance, the meaning and any category are, if this row names them."""
    if numbers := column_names.numbered(columns):
        return numbers if sum(map(column_names.is_known, row.value)) > 1 else []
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
    positions = [n for n in range(width) if any(row.value[n].strip() for row in regular)]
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

    first, others = style(rows[0]), rows[1:]
    stands_out = first[0] and bool(others) and first not in map(style, others)
    return stands_out or any(map(column_names.is_usual, rows[0].value[:2]))
