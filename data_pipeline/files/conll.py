"""CoNLL's columns: a word and its BIO tag on each line, and a blank line after each utterance."""

import itertools
import logging
import re
from collections.abc import Iterator, Sequence

from data_pipeline import InputError
from data_pipeline.files import columns
from data_pipeline.files.records import Fields, Records
from data_pipeline.files.rows import Row
from data_pipeline.files.shapes import tags
from data_pipeline.files.user_file import UserFile

_logger = logging.getLogger(__name__)

_SEPARATORS = ("\t", ";", ",", "|", None)  # To `str.split`, None is any run of spaces.
_SAMPLE_LINES = 200
_TAG_HEADERS = ("tag", "label", "slot", "ner", "nertag", "bio")
_INTENT = re.compile(r"#\s*intent\s*[=:](.*)", re.IGNORECASE)


def fits(file: UserFile) -> bool:
    """Returns whether most of the first lines are a word with one tag."""
    lines = _sample(file.text)
    is_table = bool(file.columns) or (bool(lines) and _names_utterances(lines[0]))
    return not is_table and 2 * _count_tagged(lines, _separator(lines)) > len(lines)


def read(file: UserFile) -> Records:
    """Returns a record for each utterance, with its words, its tags and any intent."""
    separator = _separator(_sample(file.text))
    blocks = _blocks(file, separator)
    rows = [block.then(lambda row: _fields(row, separator)) for block in blocks]
    has_intents = any("intent" in row.value for row in rows if not row.problem)

    def render(side: str, originals: Sequence[str]) -> dict[str, str]:
        return {f"{side}.conll": "\n\n".join(originals) + "\n"}

    return Records(
        ["tokens", "tags", "intent"] if has_intents else ["tokens", "tags"], rows, render
    )


def _names_utterances(line: str) -> bool:
    """Returns whether a line is a header such as "text,slots", over whole utterances."""
    names = map(columns.normalize, re.split(r'[\t;,|"]', line))
    is_tagged = _count_tagged([line], _separator([line]))
    return not is_tagged and any(name in columns.UTTERANCE for name in names)


def _sample(text: str) -> list[str]:
    lines = map(str.strip, text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES])
    return [line for line in lines if line.strip(",;|") and not line.startswith("#")]


def _separator(lines: Sequence[str]) -> str | None:
    return max(_SEPARATORS, key=lambda separator: _count_tagged(lines, separator))


def _count_tagged(lines: Sequence[str], separator: str | None) -> int:
    return sum(_is_tagged(_cells(line, separator)) for line in lines if not _is_utterance(line))


def _is_utterance(line: str) -> bool:
    """Returns whether a line is a row of a table, as "mint tea<TAB>B-tea O" is."""
    first, *others = re.split(r"[\t;,|]", line)
    return bool(others) and " " in first.strip()


def _cells(line: str, separator: str | None) -> list[str]:
    """Returns the filled cells. The tag is put last, though it may be first or before remarks."""
    cells = [cell.strip() for cell in line.split(separator) if cell.strip()]
    cells = [re.sub(r'^"(.+)"$', r"\1", cell) for cell in cells]
    if separator and (places := [n for n, cell in enumerate(cells) if n and tags.is_tag(cell)]):
        return cells[: places[-1] + 1]
    is_reversed = len(cells) == 2 and tags.is_tag(cells[0]) and not tags.is_tag(cells[1])
    return cells[::-1] if is_reversed else cells


def _is_tagged(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and tags.is_tag(cells[-1])


def _blocks(file: UserFile, separator: str | None) -> Iterator[Row]:
    """Yields the lines of each utterance."""
    lines = file.text.split("\n")
    start = _start(lines, separator)
    for line in filter(lambda line: _cells(line, separator), lines[:start]):
        _logger.warning("%s: a line above the first word is not read: %.80s", file.path, line)

    def is_filled(numbered: tuple[int, str]) -> bool:
        return bool(_cells(numbered[1], separator)) and not numbered[1].startswith("-DOCSTART-")

    for filled, group in itertools.groupby(enumerate(lines[start:], start + 1), is_filled):
        numbers, block = zip(*group, strict=True)
        if filled and not all(_is_comment(line, separator) for line in block):
            yield Row(f"{file.path}, line {numbers[0]}", "\n".join(block))


def _start(lines: Sequence[str], separator: str | None) -> int:
    """Returns the position of the first line below any title and header."""
    start = 0
    for position, line in enumerate(lines):
        cells = _cells(line, separator)
        if _is_tagged(cells):
            break
        if _is_comment(line, separator):
            continue
        if not cells or columns.normalize(cells[-1]).removesuffix("s") in _TAG_HEADERS:
            start = position + 1
    return start


def _is_comment(line: str, separator: str | None) -> bool:
    return line.startswith("#") and not _is_tagged(_cells(line, separator))


def _fields(row: Row, separator: str | None) -> Fields:
    lines = row.original.split("\n")
    intents = [match[1].strip() for line in lines if (match := _INTENT.match(line))]
    table = [_cells(line, separator) for line in lines if not _is_comment(line, separator)]
    if len(table) > 1 and len(table[-1]) == 1 and not intents:
        intents = table.pop()
    for cells in table:
        if not _is_tagged(cells):
            raise InputError(
                f"{' '.join(cells)!r:.60} is not a word and its tag, such as O or B-city. "
                "Correct that line of the utterance."
            )
    if all(len(cells) > 2 and cells[0].isdecimal() for cells in table):
        if len({cells[0] for cells in table}) < len(table):
            raise InputError("words share a number. Remove the column of numbers.")
        table = [cells[1:] for cells in table]
    fields: Fields = {"tokens": [cells[0] for cells in table], "tags": [c[-1] for c in table]}
    return fields | {"intent": intents[0]} if intents else fields
