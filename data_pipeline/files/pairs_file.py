"""A file of pairs in any format: reading it, checking its rows and writing its splits."""

import dataclasses
import pathlib
import re
from collections.abc import Callable, Sequence
from typing import Self

from data_pipeline import InputError
from data_pipeline.files import delimited, json_records, lines, paths, rasa, text2sql, wikisql
from data_pipeline.files.example import Example, Splits
from data_pipeline.files.plain_text import read_text
from data_pipeline.files.rows import Render, Row, by_side, values

MAX_WORDS = 256
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclasses.dataclass(frozen=True)
class PairsFile:
    """What `read_file` found.

    Attributes:
        path: The file.
        excluded: How many sentences a text2sql-data file marks `exclude`.
    """

    path: pathlib.Path
    _rows: Sequence[Row] = dataclasses.field(repr=False)
    _render: Render = dataclasses.field(repr=False)
    excluded: int = 0

    @property
    def examples(self) -> list[Example]:
        """The pairs in the file's order. Each has an `origin` of its own."""
        return [row.value for row in self._rows if not row.problem]

    @property
    def skipped(self) -> list[str]:
        """One message for each bad row that was skipped."""
        return [f"{row.origin}: {row.problem}" for row in self._rows if row.problem]

    @property
    def splits(self) -> Splits:
        """The file's own sides, if it has any. A side without pairs is left out."""
        return {side: examples for side, examples in by_side(self._rows).items() if examples}

    def training_splits(self) -> Splits:
        """Returns `splits`, or refuses them if there is nothing to train on."""
        if "train" not in (splits := self.splits):
            raise InputError(
                f"{self.path} has only {' and '.join(splits)} questions. Label some as train, "
                "or divide the file anew with `semtag split`."
            )
        return splits

    def count_skipped(self, side: str) -> int:
        """Returns how many skipped rows belong to one of the file's own sides."""
        return sum(row.side == side for row in self._rows if row.problem)

    def checked(self, check: Callable[[Example], object], skip_bad_rows: bool = False) -> Self:
        """Treats each row for which `check` raises `InputError` as a bad row."""
        rows = [row.then(lambda r: check(r.value))._replace(value=row.value) for row in self._rows]
        if not skip_bad_rows:
            values(rows, advice="To go on without it, set data.skip_bad_rows.")
        file = dataclasses.replace(self, _rows=rows)
        if not file.examples:
            cause = f"Every row is bad, as in {file.skipped[0]}" if rows else "Add some."
            raise InputError(f"{self.path} has no pairs. {cause}")
        return file


def read_file(
    path: paths.Name,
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
    if isinstance(columns, str) or len(columns) not in (0, 2, 3) or len({*columns}) < len(columns):
        raise InputError(
            f"data.columns is {columns!r}. Name the utterance column, the meaning column and, "
            "if there is one, the category column, each once."
        )
    path = paths.local(path)
    rows, render = _read(path, [str(column).strip() for column in columns], split)
    kept = [row for row in rows if row.side != text2sql.EXCLUDED]
    return PairsFile(path, kept, render, len(rows) - len(kept)).checked(_check_pair, skip_bad_rows)


def write_splits(file: PairsFile, splits: Splits, folder: paths.Name) -> list[pathlib.Path]:
    """Writes each side of a split of `file.examples` in the file's format, and returns the paths.

    Rows are found by their `origin`, and written as they were read, with their other columns.
    If one file cannot be written, none is left.
    """
    if paths.is_remote(folder):
        raise InputError(f"Cannot write in {folder}. Choose a local folder.")
    originals = {row.origin: row.original for row in file._rows}
    texts = {
        paths.local(folder) / name: text
        for side, examples in splits.items()
        for name, text in file._render(side, [originals[pair.origin] for pair in examples]).items()
    }
    with paths.writing(folder):
        if existing := [str(path) for path in texts if path.exists()]:
            raise InputError(f"{', '.join(existing)} would be overwritten. Choose another folder.")
    paths.write_together(texts)
    return list(texts)


def _read(path: pathlib.Path, columns: Sequence[str], split: str) -> tuple[list[Row], Render]:
    if parallel := lines.parallel_files(path):
        return lines.read_parallel(*parallel)
    if path.name.endswith(wikisql.TABLES_SUFFIX):
        raise InputError(f"{path} holds tables. Name the file of questions beside it.")
    if not (text := read_text(path)).strip():
        raise InputError(f"{path} is empty. Give a file of utterances and meanings.")
    if json_records.is_json(path, text):
        rows, render = json_records.decode(path, text)
        if rows and text2sql.is_entry(rows[0].value):
            return text2sql.read(values(rows), split, str(path)), text2sql.render
        tables = path.with_suffix(wikisql.TABLES_SUFFIX)
        if not columns and any(wikisql.is_question(row.value, tables) for row in rows):
            example = wikisql.reader(tables)
            return [row.then(example) for row in rows], wikisql.with_tables(render, tables)
        return json_records.read(rows, columns), render
    if rasa.is_nlu(text):
        return rasa.read(path, text)
    if lines.is_in_out(text):
        return lines.read_in_out(path, text)
    return delimited.read(path, text, columns)


def _check_pair(example: Example) -> None:
    for name, text in (("utterance", example.utterance), ("meaning", example.meaning)):
        if not text:
            raise InputError(f"the {name} is empty. Fill it in, or remove the row.")
    if _SURROGATE.search(example.utterance + example.meaning + example.category):
        raise InputError("a \\u escape is only half of a character. Remove it.")
    if len(example.utterance.split(maxsplit=MAX_WORDS)) > MAX_WORDS:
        raise InputError(f"the utterance has more than {MAX_WORDS} words. Shorten it.")
