"""Cuts delimited text into records of cells."""

import csv
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# Earlier ones win ties: cells are full of commas, but seldom hold tabs or semicolons.
DELIMITERS = {"\t": "a tab", ";": "a semicolon", ",": "a comma", "|": "a bar"}
MAX_TITLE_ROWS = 10

_SAMPLE_ROWS = 100
_EXCEL_HINT = re.compile(r"\Asep=.(?=\n)")
# A quoted cell may hold tabs or line breaks. With both, it is two stray quotes in different rows.
_TSV_CELL = re.compile(r'("(?:[^"\n]|"")*+"|"(?:[^"\t]|"")*+")(?![^\t\n])|[^\t\n]*')
_NEEDS_QUOTES = re.compile(r'[",;\t\n]')


class Record(NamedTuple):
    """The cells of a row that starts on `line`, or the `problem` in cutting its `text`."""

    line: int
    text: str
    cells: Sequence[str]
    problem: str = ""


def records(text: str, delimiter: str) -> Iterator[Record]:
    """Yields every record that is not blank."""
    text = _EXCEL_HINT.sub("", text)
    found = _tsv_records(text) if delimiter == "\t" else _csv_records(text, delimiter)
    return (record for record in found if record.problem or any(map(str.strip, record.cells)))


def samples(text: str) -> dict[str, list[Record]]:
    """Returns the first records, as each delimiter cuts them."""
    return {
        delimiter: list(itertools.islice(records(text, delimiter), _SAMPLE_ROWS))
        for delimiter in DELIMITERS
    }


def _csv_records(text: str, delimiter: str) -> Iterator[Record]:
    lines = text.split("\n")
    start = 0
    while start < len(lines):
        offset = start
        rest = (lines[index] + "\n" for index in range(offset, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                end = offset + reader.line_num
                yield Record(start + 1, "\n".join(lines[start:end]), cells)
                start = end
        except csv.Error as error:
            problem = (
                f"a quoted cell is not closed properly or is too long ({error}). "
                "Put quotes around the whole cell, and double those inside it."
            )
            yield Record(start + 1, lines[start], (), problem)
            start += 1  # An open quote has swallowed the rows below, so read them again.


def _tsv_records(text: str) -> Iterator[Record]:
    """Reads both kinds of TSV: scripts write quotes as they are, and spreadsheets as in CSV."""
    line, start = 1, 0
    while start < len(text):
        matches: list[re.Match[str]] = []
        end = start - 1
        while not matches or text.startswith("\t", end):
            match = _TSV_CELL.match(text, end + 1)
            assert match  # The pattern matches the empty string.
            matches.append(match)
            end = match.end()
        quotes_all = all(match[1] or not match[0] or match[0].isdigit() for match in matches)
        cells = [_unquote(match[1], quotes_all) if match[1] else match[0] for match in matches]
        yield Record(line, text[start:end], cells)
        line += text.count("\n", start, end) + 1
        start = end + 1


def _unquote(cell: str, quotes_all: bool) -> str:
    """Removes the quotes only if a spreadsheet would have had a reason to add them."""
    inside = cell[1:-1]
    needless = inside and not quotes_all and not _NEEDS_QUOTES.search(inside)
    return cell if needless else inside.replace('""', '"')
