"""The one reader of delimited text: it finds the delimiter, and cuts rows into cells."""

import csv
import itertools
import logging
import re
from collections.abc import Callable, Iterator, Sequence

from data_pipeline import InputError
from data_pipeline.files import paths
from data_pipeline.files.plain_text import without_fence
from data_pipeline.files.rows import Row

_logger = logging.getLogger(__name__)

# Earlier ones win ties: cells are full of commas, but seldom hold tabs or semicolons.
DELIMITERS = {"\t": "a tab", ";": "a semicolon", ",": "a comma", "|": "a bar"}

_HEADER_ROWS = 11  # Ten of title, and the header.
_SAMPLE_ROWS = 100
_NEEDS_QUOTES = re.compile(r'[",;\t\n]|^$')
# A writer that quotes all text leaves numbers, dates, truth values and gaps bare.
_NO_TEXT = r"(?i:[-+.]?\d[-+.,:/\de ]*|na|nan|-?inf|true|false)?"
_QUOTED_OR_NO_TEXT = re.compile(rf'(?s)".*|{_NO_TEXT}')
_QUOTED_BY_R = re.compile(rf'"(\\"|[^"])*+"|{_NO_TEXT}')  # It escapes quotes with a backslash.
_BAD_QUOTES = (
    "a quoted cell is not closed properly or is too long ({}). "
    "Put quotes around the whole cell, and double those inside it."
)


def read(
    path: paths.Name, text: str, is_header: Callable[[Row], object] = lambda row: False
) -> tuple[str, list[Row]]:
    """Returns the delimiter, and the rows that are not blank, whose values are their cells.

    The best delimiter reveals a header, cuts all rows alike or, failing that, cuts the most rows.
    If it leaves over half of them whole, the file has one column.
    """
    lines = re.sub(r"\Asep=.(?=\n)", "", without_fence(text)).split("\n")  # Excel's hint.

    def merit(delimiter: str) -> tuple[bool, bool, int]:
        sample = list(itertools.islice(_rows(path, lines, delimiter), _SAMPLE_ROWS))
        widths = [len(row.value) for row in sample]
        cut = [_is_cut(row, delimiter) for row in sample]
        return (
            any(map(is_header, sample[:_HEADER_ROWS])),
            len(set(widths)) == 1 and cut[0],
            sum(cut) if delimiter == "\t" or 2 * widths.count(1) <= len(widths) else 0,
        )

    delimiter = max(DELIMITERS, key=merit)
    return delimiter, list(_rows(path, lines, delimiter))


def filled(row: Row) -> list[int]:
    """Returns the positions of the cells that are not blank."""
    return [index for index, cell in enumerate(row.value) if cell.strip()]


def extent(row: Row) -> int:
    """Returns the number of cells, up to the last that is filled."""
    return max(filled(row), default=-1) + 1


def within(width: int, row: Row) -> list[str]:
    """Returns the cells of a row that fills no more than `width` columns."""
    if len(row.value) > width and extent(row) > width:
        remedy = "Remove the stray tab." if "\t" in row.original else "Put each cell in quotes."
        raise InputError(f"there are {len(row.value)} cells, not {width}. {remedy}")
    return row.value


def from_header(rows: list[Row], is_header: Callable[[Row], object]) -> list[Row]:
    """Returns the rows from the header on, if there is one. A notice quotes each row above it."""
    start = next((n for n, row in enumerate(rows[:_HEADER_ROWS]) if is_header(row)), 0)
    for row in rows[:start]:
        _logger.warning("%s is above the header, and not read: %.80s", row.origin, row.original)
    return rows[start:]


def _is_cut(row: Row, delimiter: str) -> bool:
    """The wrong delimiter cuts inside brackets or quotes, or leaves a tab in the line."""
    if len(filled(row)) < 2:
        return False
    start, line = row.value[0], row.original.partition("\n")[0]
    is_whole = start.count("(") <= start.count(")") and start.count('"') % 2 == 0
    return delimiter == "\t" or ("\t" not in line and (is_whole or line.startswith('"')))


def _rows(path: paths.Name, lines: Sequence[str], delimiter: str) -> Iterator[Row]:
    start, is_tsv = 0, delimiter == "\t"
    while start < len(lines):
        row = Row(f"{path}, line {start + 1}", lines[start], lines[start].split(delimiter))
        if not is_tsv or '"' in row.original:  # Splitting is much faster, and enough otherwise.
            rest = (lines[index] + "\n" for index in range(start, len(lines)))
            reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=not is_tsv, strict=True)
            try:
                cells = next(reader)
                row = Row(row.origin, "\n".join(lines[start : start + reader.line_num]), cells)
            except csv.Error as error:  # An open quote may have swallowed rows, so reread them.
                row = row._replace(value=[], problem=_BAD_QUOTES.format(error))
            row = _with_typed_quotes(row) if is_tsv else row
        start += row.original.count("\n") + 1
        if row.problem or any(map(str.strip, row.value)):
            yield row


def _with_typed_quotes(row: Row) -> Row:
    """Restores the quotes that are text. In a TSV, spreadsheets quote cells but scripts do not."""
    # A quoted cell that spans both rows and columns is two stray quotes.
    if row.problem or any("\n" in cell and re.search(r"\S *\t", cell) for cell in row.value):
        line = row.original.partition("\n")[0]
        typed = line.split("\t")
        if all(map(_QUOTED_BY_R.fullmatch, typed)):
            typed = [t[1:-1].replace('\\"', '"') if t.startswith('"') else t for t in typed]
        return Row(row.origin, line, typed)
    typed = row.original.split("\t")
    if len(typed) != len(row.value) or all(map(_QUOTED_OR_NO_TEXT.fullmatch, typed)):
        return row
    both = zip(row.value, typed, strict=True)
    return row._replace(value=[cell if _NEEDS_QUOTES.search(cell) else text for cell, text in both])
