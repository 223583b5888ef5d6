"""A file of pairs in any format: reading it, checking its rows and writing its splits."""

import dataclasses
import os
import pathlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Self

from data_pipeline.errors import InputError
from data_pipeline.files import delimited, json_records, lines, paths, text2sql
from data_pipeline.files.example import Example, Splits
from data_pipeline.files.plain_text import read_text
from data_pipeline.files.rows import BadRow, Render, Row

MAX_WORDS = 256


@dataclasses.dataclass(frozen=True)
class PairsFile:
    """What `read_file` found.

    Attributes:
        path: The file.
        excluded: How many sentences a text2sql-data file marks `exclude`.
    """

    path: pathlib.Path
    _rows: Sequence[Row | BadRow] = dataclasses.field(repr=False)
    _render: Render = dataclasses.field(repr=False)
    _sides: Mapping[str, str] = dataclasses.field(default_factory=dict, repr=False)
    excluded: int = 0

    @property
    def examples(self) -> list[Example]:
        """The pairs in the file's order. Each has an `origin` of its own."""
        return [row.example for row in self._rows if isinstance(row, Row)]

    @property
    def skipped(self) -> list[str]:
        """One message for each bad row that was skipped."""
        return [f"{row.origin}: {row.problem}" for row in self._rows if isinstance(row, BadRow)]

    @property
    def splits(self) -> Splits:
        """The file's own sides, if it has any. A side without pairs is left out."""
        splits: Splits = {"train": [], "dev": [], "test": []}
        for example in self.examples if self._sides else ():
            splits[self._sides[example.origin]].append(example)
        return {side: examples for side, examples in splits.items() if examples}

    def count_skipped(self, side: str) -> int:
        """Returns how many skipped rows belong to one of the file's own sides."""
        bad_rows = (row for row in self._rows if isinstance(row, BadRow))
        return sum(self._sides.get(row.origin) == side for row in bad_rows)

    def checked(self, check: Callable[[Example], object], skip_bad_rows: bool = False) -> Self:
        """Treats each row for which `check` raises `InputError` as a bad row."""
        rows: list[Row | BadRow] = []
        for row in self._rows:
            if isinstance(row, Row):
                try:
                    check(row.example)
                except InputError as error:
                    row = BadRow(row.example.origin, str(error).rstrip(".") + ".")
                    if not skip_bad_rows:
                        raise _refusal(row) from None
            rows.append(row)
        file = dataclasses.replace(self, _rows=rows)
        if not file.examples:
            cause = f"Every row is bad, as in {file.skipped[0]}" if rows else "Add some."
            raise InputError(f"{self.path} has no pairs. {cause}")
        return file


def read_file(
    path: str | os.PathLike[str],
    *,
    columns: Sequence[str] = (),
    split: str = "question",
    skip_bad_rows: bool = False,
) -> PairsFile:
    """Reads a file of pairs, in whichever format it is.

    Args:
        path: The file, or either of two line-parallel files.
        columns: The utterance, meaning and optionally category columns, by name or by number
            from 1. By default they are recognised.
        split: "query" or "question": which of a text2sql-data file's own splits to use.
        skip_bad_rows: Whether to list bad rows in `skipped` instead of raising `InputError`.
    """
    if isinstance(columns, str) or len(columns) == 1 or len(columns) > 3:
        raise InputError(
            f"data.columns is {columns!r}. Name the utterance column, the meaning column and, "
            "if there is one, the category column."
        )
    if len(set(columns)) < len(columns):
        raise InputError(f"data.columns is {columns!r}. Name each column once.")
    file = _read(paths.local(path), [str(column).strip() for column in columns], split)
    if not skip_bad_rows and (bad := next((r for r in file._rows if isinstance(r, BadRow)), None)):
        raise _refusal(bad)
    return file.checked(_check_pair, skip_bad_rows)


def write_splits(
    file: PairsFile, splits: Splits, folder: str | os.PathLike[str]
) -> list[pathlib.Path]:
    """Writes each side of a split of `file.examples` in the file's format, and returns the paths.

    Rows are found by their `origin`, and written as they were read, with their other columns.
    """
    if paths.is_remote(folder):
        raise InputError(f"Cannot write in {folder}. Choose a local folder.")
    sources = {row.example.origin: row.source for row in file._rows if isinstance(row, Row)}
    texts = {
        pathlib.Path(folder, name): text
        for side, examples in splits.items()
        for name, text in file._render(side, [sources[pair.origin] for pair in examples]).items()
    }
    try:
        if existing := [str(path) for path in texts if path.exists()]:
            raise InputError(f"{', '.join(existing)} would be overwritten. Choose another folder.")
        pathlib.Path(folder).mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            with path.open("x", encoding="utf-8", newline="\n") as output:
                output.write(text)
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Choose another.") from None
    return list(texts)


def _read(path: pathlib.Path, columns: Sequence[str], split: str) -> PairsFile:
    rows: Iterable[Row | BadRow]
    if parallel := lines.parallel_files(path):
        rows, render = lines.read_parallel(*parallel)
    elif not (text := read_text(path)).strip():
        raise InputError(f"{path} is empty. Give a file of utterances and meanings.")
    elif json_records.is_json(path, text):
        records, render = json_records.decode(path, text)
        values = [record.value for record in records if isinstance(record, json_records.Record)]
        if values and len(values) == len(records) and text2sql.is_entry(values[0]):
            sentences, sides, excluded = text2sql.read(path, values, split)
            return PairsFile(path, sentences, text2sql.render, sides, excluded)
        rows = json_records.rows(records, columns)
    elif lines.is_in_out(text):
        rows, render = lines.read_in_out(path, text)
    else:
        rows, render = delimited.read(path, text, columns)
    return PairsFile(path, list(rows), render)


def _check_pair(example: Example) -> None:
    for name, text in (("utterance", example.utterance), ("meaning", example.meaning)):
        if not text:
            raise InputError(f"the {name} is empty. Fill it in, or remove the row.")
    if len(example.utterance.split(maxsplit=MAX_WORDS)) > MAX_WORDS:
        raise InputError(f"the utterance has more than {MAX_WORDS} words. Shorten it.")


def _refusal(row: BadRow) -> InputError:
    return InputError(f"{row.origin}: {row.problem} To go on without it, set data.skip_bad_rows.")
