"""TSV and CSV files, with or without a header."""

import collections
import dataclasses
import logging
import pathlib
import re
from collections.abc import Iterator, Sequence

from data_pipeline.errors import InputError
from data_pipeline.files import columns as column_names
from data_pipeline.files.cells import DELIMITERS, MAX_TITLE_ROWS, Record, records, samples
from data_pipeline.files.rows import BadRow, Render, Row, pair, render_lines

_logger = logging.getLogger(__name__)

_NAME = re.compile(r"[^\W\d][\w-]*( [\w-]+){0,2}")


@dataclasses.dataclass(frozen=True)
class _Layout:
    delimiter: str
    width: int
    positions: Sequence[int]
    header: Record | None = None


def read(
    path: pathlib.Path, text: str, columns: Sequence[str]
) -> tuple[Iterator[Row | BadRow], Render]:
    """Returns the rows of a table, and their writer."""
    sampled = samples(text)
    layout = _with_header(path, sampled, columns) or _without_header(path, sampled, columns)
    suffix = path.suffix if path.suffix.lower() in (".tsv", ".csv") else ".txt"
    header = [layout.header.text] if layout.header else []
    return _rows(str(path), text, layout), render_lines(suffix, header)


def _with_header(
    path: pathlib.Path, samples: dict[str, list[Record]], columns: Sequence[str]
) -> _Layout | None:
    numbers = column_names.numbered(columns)
    for delimiter, sample in samples.items():
        for record in sample[: MAX_TITLE_ROWS + 1]:
            if numbers:
                is_header = sum(map(column_names.is_usual, record.cells)) > 1
                positions = numbers if is_header else []
            else:
                positions = column_names.find(record.cells, columns, f"{path}, line {record.line}")
            if positions:
                return _Layout(delimiter, len(record.cells), positions, record)
    return None


def _without_header(
    path: pathlib.Path, samples: dict[str, list[Record]], columns: Sequence[str]
) -> _Layout:
    delimiter, sample = _best_delimiter(path, samples)
    first, origin = sample[0], f"{path}, line {sample[0].line}"
    widths = collections.Counter(len(record.cells) for record in sample)
    width = max(sorted(widths), key=widths.__getitem__)
    if numbers := column_names.numbered(columns):
        return _Layout(delimiter, width, numbers)
    if columns or _looks_like_header(first, sample[1:]):
        raise column_names.not_found(first.cells, columns, origin)

    regular = [record for record in sample if len(record.cells) == width]
    positions = sorted({index for record in regular for index in _filled(record)})
    # A third column is a category, unless it is half a meaning or the first holds identifiers.
    has_category = (
        len(positions) == 3
        and delimiter == "\t"
        and any(" " in record.cells[positions[0]].strip() for record in regular)
    )
    if len(positions) > 2 and not has_category:
        raise InputError(
            f"{origin}: there are {len(positions)} columns and no header that tells them apart. "
            + column_names.REMEDY
        )
    brackets = [sum("(" in record.cells[index] for record in regular) for index in positions]
    if 2 * brackets[0] > len(regular) > 2 * brackets[1]:
        raise InputError(
            f"{origin}: there is no header, and the first column looks like the meanings. "
            + column_names.REMEDY
        )
    return _Layout(delimiter, width, positions)


def _best_delimiter(
    path: pathlib.Path, samples: dict[str, list[Record]]
) -> tuple[str, list[Record]]:
    """Returns the delimiter that cuts most of the sample into pairs, and the records it cuts."""
    cut = {
        delimiter: [record for record in sample if _is_cut(record, delimiter)]
        for delimiter, sample in samples.items()
    }
    best = max(cut, key=lambda delimiter: len(cut[delimiter]) * (2 if delimiter == "\t" else 1))
    if not cut[best] or (best != "\t" and 2 * len(cut[best]) < len(samples[best])):
        line = next((record.line for record in samples[best] if record not in cut[best]), 1)
        raise InputError(
            f"{path}, line {line}: cannot find two columns. Put a tab between each utterance and "
            "its meaning, or save the file as CSV with a header."
        )
    return best, cut[best]


def _is_cut(record: Record, delimiter: str) -> bool:
    if len(_filled(record)) < 2:
        return False
    # The wrong delimiter cuts inside a meaning's brackets or quotes.
    start = record.cells[0]
    is_whole = start.count("(") <= start.count(")") and start.count('"') % 2 == 0
    return delimiter == "\t" or is_whole or record.text.startswith('"')


def _filled(record: Record) -> list[int]:
    return [index for index, cell in enumerate(record.cells) if cell.strip()]


def _looks_like_header(first: Record, others: Sequence[Record]) -> bool:
    def only_names(record: Record) -> bool:
        return all(_NAME.fullmatch(record.cells[index].strip()) for index in _filled(record))

    return any(map(column_names.is_usual, first.cells[:2])) or (
        bool(others) and only_names(first) and not any(map(only_names, others))
    )


def _rows(name: str, text: str, layout: _Layout) -> Iterator[Row | BadRow]:
    header = layout.header
    remedy = "Remove the stray tab." if layout.delimiter == "\t" else "Put each cell in quotes."
    for record in records(text, layout.delimiter):
        origin, cells = f"{name}, line {record.line}", record.cells
        if header and record.line < header.line:
            _logger.warning("%s is above the header, so it is not read: %.80s", origin, record.text)
        elif header and record.line == header.line:
            continue
        elif record.problem:
            yield BadRow(origin, record.problem)
        elif header and cells == header.cells:
            yield BadRow(origin, "the header appears again. Remove this row.")
        elif any(map(str.strip, cells[layout.width :])):
            yield BadRow(origin, f"there are {len(cells)} cells, not {layout.width}. {remedy}")
        elif len(cells) <= max(layout.positions[:2]):
            yield BadRow(
                origin,
                f"the row ends before column {max(layout.positions[:2]) + 1}. "
                f"Put {DELIMITERS[layout.delimiter]} between the cells.",
            )
        else:
            wanted = (cells[index] for index in layout.positions if index < len(cells))
            yield pair(origin, record.text, *wanted)
