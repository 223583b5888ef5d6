"""Links the words of a question to the cells of its own table."""

import collections
import functools
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from data_pipeline.table import Table
from data_pipeline.values import cell_numbers

_MOST_WORDS = 40


class Link(NamedTuple):
    """A run of words that spells a cell of a column, or is only a number within its range."""

    start: int
    end: int
    column: int
    is_cell: bool = True


class Cells(NamedTuple):
    """What a table's rows tell of a question: which columns hold numbers, and the links."""

    numeric: tuple[bool, ...]
    links: tuple[Link, ...]


def find(words: Sequence[str], table: Table) -> Cells:
    """Returns the links of some words. Case, accents' encoding and spacing do not count.

    >>> find(["is", "io", "over", "5"], Table(["Moon", "Size"], [["Io", 4], ["Rhea", 9]])).links
    (Link(start=1, end=2, column=0, is_cell=True), Link(start=3, end=4, column=1, is_cell=False))
    """
    numeric = tuple(kind == "real" for kind in table.types) or (False,) * len(table.header)
    return Cells(numeric, tuple(_links(list(map(_key, words)), _index(table))))


class _Index(NamedTuple):
    """The columns that hold each text, and the numbers of each column that has any."""

    columns: dict[str, set[int]]
    amounts: dict[int, tuple[set[float], float, float]]


@functools.lru_cache(maxsize=16)
def _index(table: Table) -> _Index:
    index = _Index(collections.defaultdict(set), {})
    for column, cells in enumerate(zip(*table.rows, strict=True)):
        texts = {str(cell) for cell in cells if cell is not None}
        for text in texts:
            index.columns[_key(text)].add(column)
        if table.types[column] == "real" and (
            numbers := {n for n in map(cell_numbers.parse, texts) if n is not None}
        ):
            index.amounts[column] = numbers, min(numbers), max(numbers)
    return index


def _links(keys: Sequence[str], index: _Index) -> Iterator[Link]:
    for start, word in enumerate(keys):
        key = ""
        for end, following in enumerate(keys[start : start + _MOST_WORDS], start + 1):
            key += following
            yield from (Link(start, end, column) for column in sorted(index.columns.get(key, ())))
        if word[:1].isdigit() and (number := cell_numbers.parse(word)) is not None:
            for column, (held, least, most) in index.amounts.items():
                if least <= number <= most and column not in index.columns.get(word, ()):
                    yield Link(start, start + 1, column, number in held)


def _key(text: str) -> str:
    return "".join(unicodedata.normalize("NFKD", text).lower().replace("’", "'").split())
