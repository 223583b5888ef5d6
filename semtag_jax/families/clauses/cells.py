"""The texts that a database holds now, indexed so that a question's words can find them."""

import collections
import contextlib
import dataclasses
import functools
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from data_pipeline.entities.current_names import CurrentNames, NameMatch
from data_pipeline.files import sqlite_file
from data_pipeline.formalisms.literals import quote
from data_pipeline.text import Extent
from data_pipeline.values import cues, spelling
from semtag_jax.families.clauses.schema import DatabaseSchema

# Columns are indexed for near spellings from the smallest up, until they have this many texts.
MOST_SPELLED_TEXTS = 50_000
_LONGEST_TEXT = 100
_MOST_PIECES = 16
# Only in a column with at most so many texts do other forms of a word match too.
_FEW_TEXTS = 250
_NO_LETTERS = re.compile(r"[\W_]+")


class CellMatch(NamedTuple):
    """The cells that some pieces say, by their `SchemaColumn.stored` names."""

    span: Extent
    cells: Mapping[str, tuple[str, ...]]
    similarity: float


class _LargeColumn:
    """Finds a text whatever its case and punctuation, in far less memory than a dictionary."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = np.fromiter(texts, np.dtypes.StringDType())
        hashes = np.fromiter((hash(_bare(cell)) for cell in self._texts), np.int64)
        self._order = hashes.argsort()
        self._hashes = hashes[self._order]

    def texts(self, bare: str) -> tuple[str, ...]:
        start, end = self._hashes.searchsorted([hash(bare), hash(bare) + 1])
        return tuple(cell for cell in self._texts[self._order[start:end]] if _bare(cell) == bare)


@dataclasses.dataclass(frozen=True, eq=False)
class CellIndex:
    """What a parser knows of a database's rows. A run never saves it.

    Attributes:
        texts: The texts of each column that is indexed for near spellings and parts.
        ranges: The least and the greatest number of each column that holds numbers.
        large: The other columns of text, whose cells must be said in full.

    >>> CellIndex({"ports.city": ["Lisbon"]}).whole(["to", " lisbonn"])[0].cells
    {'ports.city': ('Lisbon',)}
    """

    texts: Mapping[str, Sequence[str]]
    ranges: Mapping[str, tuple[float, float]] = dataclasses.field(default_factory=dict)
    large: Mapping[str, _LargeColumn] = dataclasses.field(default_factory=dict)

    @classmethod
    def read(cls, path: str, schema: DatabaseSchema, trained: Mapping[str, Sequence[str]]) -> Self:
        """Reads a SQLite file, and passes over any column that it no longer has.

        A closed set keeps its `trained` texts, since no row may have some status just now.
        """
        texts, ranges, large = dict[str, list[str]](), {}, {}
        with sqlite_file.reading(path) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            for name, column in {c.stored: c for c in schema.columns.values()}.items():
                table = quote(column.table, '"')
                cell = table + "." + quote(column.name, '"')
                with contextlib.suppress(sqlite3.OperationalError):
                    if column.kind == "number":
                        ends = database.execute(f"SELECT min({cell}), max({cell}) FROM {table}")
                        least, most = ends.fetchone()
                        if isinstance(least, int | float) and isinstance(most, int | float):
                            ranges[name] = least, most
                    elif column.kind == "text":
                        rows = database.execute(
                            f"SELECT DISTINCT {cell} FROM {table} WHERE typeof({cell}) = 'text' "
                            f"AND length({cell}) <= {_LONGEST_TEXT}"
                        )
                        first = [row[0] for row in rows.fetchmany(MOST_SPELLED_TEXTS + 1)]
                        if len(first) > MOST_SPELLED_TEXTS:
                            large[name] = _LargeColumn(_chained(first, rows))
                        else:
                            kept = trained.get(name, ()) if column.is_closed else ()
                            present = set(map(_bare, first)) if kept else set()
                            texts[name] = first + [t for t in kept if _bare(t) not in present]
        while sum(map(len, texts.values())) > MOST_SPELLED_TEXTS:
            name = max(texts, key=lambda name: len(texts[name]))
            large[name] = _LargeColumn(texts.pop(name))
        return cls(texts, ranges, large)

    def whole(self, pieces: Sequence[str]) -> list[CellMatch]:
        """Returns the runs of pieces that say whole cells, exactly or nearly. They may overlap."""
        by_span = collections.defaultdict(list)
        for match in self.names.find("", "cells", pieces):
            by_span[match.span].append(match)
        matches = {span: self._match(span, names) for span, names in by_span.items()}
        for span, column, cells in self._in_large_columns(pieces):
            others = (
                matches[span].cells if span in matches and matches[span].similarity == 1 else {}
            )
            matches[span] = CellMatch(span, {**others, column: cells}, 1.0)
        return list(matches.values())

    def partial(self, pieces: Sequence[str], span: Extent) -> CellMatch | None:
        """Returns the cells that have a run of pieces in them, as "Ana Ruiz" has "Ruiz"."""
        names = self.names.resolve("", "cells", "".join(pieces[slice(*span)]))
        return self._match(span, names) if names else None

    def same_stem(self, word: str) -> Mapping[str, tuple[str, ...]]:
        """Returns the cells of one word that are another form of a word, as "refund" is."""
        return self._by_column(self._by_stem.get(cues.key(word), ()))

    def ending_in(self, plural: str) -> Mapping[str, tuple[str, ...]]:
        """Returns the cells that a plural is the kind of, as "terns" is of "Arctic tern"."""
        singulars = (word for word in spelling.other_numbers(plural) if len(word) < len(plural))
        return self._by_column(c for word in singulars for c in self._by_last_word.get(word, ()))

    def beginning_like(self, word: str) -> Mapping[str, tuple[str, ...]]:
        """Returns the cells of one word that start with the same two letters as a word."""
        return self._by_column(self._by_beginning.get(word[:2], ()))

    @functools.cached_property
    def names(self) -> CurrentNames:
        return CurrentNames.of({"cells": list(self._columns)})

    @functools.cached_property
    def _columns(self) -> dict[str, list[str]]:
        columns = collections.defaultdict(list)
        for column, cells in self.texts.items():
            for cell in dict.fromkeys(cells):
                if _bare(cell) and len(cell) <= _LONGEST_TEXT:
                    columns[cell].append(column)
        return columns

    @functools.cached_property
    def _few(self) -> list[str]:
        """The cells of the columns that have few texts."""
        few = (cells for cells in self.texts.values() if len(cells) <= _FEW_TEXTS)
        return sorted({cell for cells in few for cell in cells if cell in self._columns})

    @functools.cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        return _grouped(filter(str.isalpha, self._few), cues.key)

    @functools.cached_property
    def _by_beginning(self) -> dict[str, list[str]]:
        return _grouped(filter(str.isalpha, self._few), lambda cell: cell[:2].lower())

    @functools.cached_property
    def _by_last_word(self) -> dict[str, list[str]]:
        return _grouped(self._few, lambda cell: cell.split()[-1].lower())

    def _match(self, span: Extent, names: Sequence[NameMatch]) -> CellMatch:
        return CellMatch(span, self._by_column(n.value for n in names), names[0].similarity)

    def _by_column(self, cells: Iterable[str]) -> dict[str, tuple[str, ...]]:
        by_column = collections.defaultdict(list)
        for cell in cells:
            for column in self._columns[cell]:
                by_column[column].append(cell)
        return {column: tuple(texts) for column, texts in by_column.items()}

    def _in_large_columns(
        self, pieces: Sequence[str]
    ) -> Iterator[tuple[Extent, str, tuple[str, ...]]]:
        bare = list(map(_bare, pieces)) if self.large else []
        places = [place for place, word in enumerate(bare) if word]
        for index, start in enumerate(places):
            for last in places[index : index + _MOST_PIECES]:
                for name, column in self.large.items():
                    if cells := column.texts("".join(bare[start : last + 1])):
                        yield (start, last + 1), name, cells


def _grouped(cells: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = collections.defaultdict(list)
    for cell in cells:
        groups[key(cell)].append(cell)
    return groups


def _chained(first: Iterable[str], rows: Iterable[tuple[str]]) -> Iterator[str]:
    yield from first
    yield from (cell for (cell,) in rows)


def _bare(cell: str) -> str:
    return _NO_LETTERS.sub("", cell.casefold())
