"""A file of pairs in any format: reading it, checking its rows and writing its splits."""

import collections
import dataclasses
import datetime
import pathlib
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from data_pipeline import InputError
from data_pipeline.example import Example, Splits, moment
from data_pipeline.files import formats, paths, text2sql
from data_pipeline.files.rows import Omission, Render, Row, by_side, values
from data_pipeline.files.user_file import UserFile
from data_pipeline.settings import NONE

MAX_WORDS = 256
_NO_CALL = re.compile(r"\[\s*\]")
_EXCLUDED = Omission("row", "the file marks it `exclude`")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclasses.dataclass(frozen=True)
class PairsFile:
    """What `read_file` found.

    Attributes:
        path: The file, or the Rasa folder.
        format: What it was read as, in words.
        synonyms: The value that each lower-cased phrase stands for, in Rasa's data.
        is_addition: Whether it only adds to another file, and so need not have a call.
    """

    path: pathlib.Path
    format: str
    synonyms: Mapping[str, str]
    _rows: Sequence[Row] = dataclasses.field(repr=False)
    _render: Render = dataclasses.field(repr=False)
    _omissions: Sequence[Row] = dataclasses.field(repr=False)
    is_addition: bool = False

    @property
    def examples(self) -> list[Example]:
        """The pairs in the file's order. Each has an `origin` of its own."""
        return [row.value for row in self._rows if not row.problem]

    @property
    def tool_lists(self) -> list[tuple[str, Any]]:
        """The origin and the `tools` field of each chat that has one."""
        return [(row.origin, row.tools) for row in self._rows if row.tools and not row.problem]

    @property
    def skipped(self) -> list[str]:
        """One message for each bad row that was skipped."""
        return [f"{row.origin}: {row.problem}" for row in self._rows if row.problem]

    @property
    def left_out(self) -> dict[str, int]:
        """How many of each "row", "turn" and "call" gave no pair. Skipped rows are among them."""
        counts = collections.Counter(row.value.unit for row in self._omissions)
        counts["row"] += len(self.skipped)
        return {unit: counts[unit] for unit in ("row", "turn", "call")}

    @property
    def reasons(self) -> list[str]:
        """One message for each reason why sound rows, turns or calls were left out."""
        origins = collections.defaultdict(list)
        for row in self._omissions:
            origins[row.value].append(row.origin)
        return [
            f"{counted(len(places), unit)} left out where {reason}, first at {places[0]}."
            for (unit, reason), places in origins.items()
        ]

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
            bad = [f"Every row is bad, as in {file.skipped[0]}"] if rows else []
            cause = " ".join(bad or file.reasons) or "Add some."
            raise InputError(f"{self.path} has no pairs. {cause}")
        if not self.is_addition and all(_NO_CALL.fullmatch(e.meaning) for e in file.examples):
            raise InputError(
                f"{self.path}: every meaning is [], which stands for no call or an answer in plain "
                "prose. Add rows with calls, or give each answer in a field named 'meaning'."
            )
        return file


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def read_file(
    path: paths.Name,
    *,
    columns: Sequence[str] = (),
    split: str = "question",
    skip_bad_rows: bool = False,
    synonyms: Mapping[str, str] | None = None,
    now: str = "",
    is_addition: bool = False,
) -> PairsFile:
    """Reads a file of pairs, in whichever format it is.

    Args:
        path: The file, either of two line-parallel files, or a Rasa folder.
        columns: The utterance, meaning and optionally category columns, by name or by number
            from 1. By default they are recognised.
        split: "query" or "question": which of a text2sql-data file's own splits to use.
        skip_bad_rows: Whether to list bad rows in `skipped` instead of raising `InputError`.
        synonyms: Those of the training data, to apply to Rasa's examples besides the file's own.
        now: When the rows without a `now` field were said. With "none", that field is not read.
        is_addition: See `PairsFile`.
    """
    if isinstance(columns, str) or len(columns) not in (0, 2, 3) or len({*columns}) < len(columns):
        raise InputError(
            f"data.columns is {columns!r}. Name the utterance column, the meaning column and, "
            "if there is one, the category column, each once."
        )
    names = [str(column).strip() for column in columns]
    file = UserFile(paths.local(path), names, split, synonyms or {})
    name, reading = formats.read(file)
    rows = [r._replace(value=_EXCLUDED) if r.side == text2sql.EXCLUDED else r for r in reading.rows]
    kept = [row for row in rows if not isinstance(row.value, Omission)]
    if now != NONE:
        default = moment(now, "data.now") if now else None
        kept = [row.then(lambda row: _dated(row, default)) for row in kept]
    omissions = [row for row in rows if isinstance(row.value, Omission)]
    pairs = PairsFile(
        file.path, name, reading.synonyms, kept, reading.render, omissions, is_addition
    )
    return pairs.checked(check_pair, skip_bad_rows)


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


def _dated(row: Row, default: datetime.datetime | None) -> Example:
    is_blank = row.now is None or (isinstance(row.now, str) and not row.now.strip())
    now = default if is_blank else moment(row.now)
    return dataclasses.replace(row.value, now=now) if now else row.value


def check_pair(example: Example) -> None:
    """Raises `InputError` for a pair that no file may have, whatever its notation."""
    for name, text in (("utterance", example.utterance), ("meaning", example.meaning)):
        if not text:
            raise InputError(f"the {name} is empty. Fill it in, or remove the row.")
    if _SURROGATE.search(example.utterance + example.meaning + example.category):
        raise InputError("a \\u escape is only half of a character. Remove it.")
    if len(example.utterance.split(maxsplit=MAX_WORDS)) > MAX_WORDS:
        raise InputError(f"the utterance has more than {MAX_WORDS} words. Shorten it.")
