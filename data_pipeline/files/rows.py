"""The unit that every reader cuts a file into, on its way from text to a pair."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

from data_pipeline import InputError
from data_pipeline.files import paths

SIDES = ("train", "dev", "test")


class Row(NamedTuple):
    """One row of a file.

    Attributes:
        origin: Where it is, such as "pairs.tsv, line 7".
        original: Its text, or whatever else its format needs to write it again.
        value: What has been read from it so far: cells or JSON, and in the end an `Example` or
            an `Omission`.
        problem: Why it could be read no further, with the remedy.
        side: Its side, if the file has a split of its own.
        now: Its `now` field as it was written, if it has one.
        tools: Its list of tools as it was written, if it is a chat that has one.
    """

    origin: str
    original: Any
    value: Any = None
    problem: str = ""
    side: str = ""
    now: Any = None
    tools: Any = None

    def then(self, read: Callable[[Self], Any]) -> Self:
        """Reads a sound row one step further. An `InputError` becomes its problem."""
        try:
            return self if self.problem else self._replace(value=read(self))
        except InputError as error:
            return self._replace(problem=str(error).rstrip(".") + ".")


# From a side's name and the originals of its rows to the text of each file, by file name.
Render = Callable[[str, Sequence[Any]], dict[str, str]]


class FileContents(NamedTuple):
    """The rows of a file once they are pairs, their writer, and the file's synonyms."""

    rows: list[Row]
    render: Render
    synonyms: Mapping[str, str] = {}


class Omission(NamedTuple):
    """A sound part of a file that gives no pair. The reason follows the words "left out where"."""

    unit: Literal["row", "turn", "call"]
    reason: str


def line_rows(path: paths.Name, text: str) -> Iterator[Row]:
    """Yields a row for each line that is not blank."""
    lines = enumerate(text.split("\n"), start=1)
    return (Row(f"{path}, line {number}", line) for number, line in lines if line.strip())


def values(rows: Sequence[Row], advice: str = "") -> list[Any]:
    """Returns the value of each row, or raises the first problem."""
    if bad := next((row for row in rows if row.problem), None):
        raise InputError(f"{bad.origin}: {bad.problem} {advice}".rstrip())
    return [row.value for row in rows]


def by_side(rows: Sequence[Row]) -> dict[str, list[Any]]:
    """Returns the values of each side's sound rows."""
    return {side: [r.value for r in rows if r.side == side and not r.problem] for side in SIDES}


def render_lines(suffix: str, header: Sequence[str] = ()) -> Render:
    """Returns the writer for rows whose original is their own text."""
    return lambda side, lines: {side + suffix: "\n".join([*header, *lines, ""])}
