"""A question and its table as arrays. Tags and tokens point into the example's own columns."""

import collections
import dataclasses
import enum
import functools
import itertools
import zlib
from collections.abc import Sequence
from typing import Self

import numpy as np

from data_pipeline import text
from data_pipeline.batches.buckets import Arrays
from data_pipeline.batches.encoding import Instance, Vocabularies
from data_pipeline.batches.vocabulary import END, Vocabulary
from data_pipeline.entities import MAX_WORDS
from data_pipeline.entities.cells import Cells
from data_pipeline.formalisms.table_sql import AGGREGATORS, MAX_CONDITIONS, OPERATORS
from data_pipeline.table import MAX_COLUMNS
from semtag_jax.families.coarse2fine.words import header_words

_SHAPE_TESTS = (
    lambda word: word.isdigit() and len(word) == 4,
    str.isdigit,
    lambda word: any(map(str.isdigit, word)),
    str.istitle,
    str.isupper,
    str.islower,
    str.isalpha,
    bool,
)
SHAPES = len(_SHAPE_TESTS)

_MAX_HEADER_WORDS = 12


class CellFlag(enum.IntEnum):
    """How a word can stand to the cells of a column."""

    INSIDE = 0  # It is one of some words that spell a cell.
    LONGEST = 1  # Those words are not part of more that spell a cell of any column.
    FIRST = 2
    LAST = 3
    IN_RANGE = 4  # It is a number that lies between two cells.


@dataclasses.dataclass(frozen=True)
class TableVocabularies(Vocabularies):
    """Tokens are the aggregators and the sketches, then `MAX_COLUMNS` columns, then the words."""

    @classmethod
    def with_words(cls, words: Vocabulary, instances: Sequence[Instance]) -> Self:
        sketches = sorted({instance.tokens[2] for instance in instances})
        return cls(words, Vocabulary((*AGGREGATORS, *sketches)), Vocabulary(()), {})

    @property
    def sketches(self) -> tuple[tuple[int, ...], ...]:
        """The operators of each sketch, counting from 1 and padded to `MAX_CONDITIONS`."""
        sketches = (token.split()[1:] for token in self.tokens.entries[len(AGGREGATORS) :])
        numbered = ([OPERATORS.index(operator) + 1 for operator in s] for s in sketches)
        return tuple((*s, *[0] * (MAX_CONDITIONS - len(s))) for s in numbered)

    def tagger_input(self, instance: Instance) -> Arrays:
        """The header is one sequence, with END after each column. "ends" has their places."""
        most = min(MAX_WORDS // len(instance.columns) - 1, _MAX_HEADER_WORDS)
        names = [(*header_words(column)[:most], "") for column in instance.columns]
        header = list(itertools.chain(*names))
        ends = np.cumsum(list(map(len, names)), dtype=np.int32) - 1
        ids = self.words.encode(header)
        ids[ends] = END
        return {
            "words": self.words.encode(instance.words),
            "stems": np.array(list(map(_stem_id, instance.words)), np.int32),
            "shapes": np.array([_shape(c.partition(":")[2]) for c in instance.copies], np.int32),
            "header": ids,
            "header_stems": np.array(list(map(_stem_id, header)), np.int32),
            "ends": ends,
            **(_cell_arrays(instance.cells, len(instance.words), names) if instance.cells else {}),
        }

    def _own_tokens(self, instance: Instance) -> Sequence[str]:
        return [*instance.columns, *[""] * (MAX_COLUMNS - len(instance.columns)), *instance.copies]


def repeated_words(instances: Sequence[Instance]) -> set[str]:
    """Returns the words that are in more than one question, or in any header."""
    counts = collections.Counter(word for instance in instances for word in set(instance.words))
    columns = {column for instance in instances for column in instance.columns}
    return {word for word, count in counts.items() if count > 1}.union(*map(header_words, columns))


def _cell_arrays(cells: Cells, length: int, names: Sequence[Sequence[str]]) -> Arrays:
    """Returns the arrays that tell the model about the cells.

    "cells" has a bit for each word, column and `CellFlag`. "numeric" says of each word of the
    header whether its column holds numbers.
    """
    (numeric, links), flags = cells, np.zeros((length, MAX_COLUMNS), np.uint8)
    runs = {(start, end) for start, end, _, is_cell in links if is_cell}
    for start, end, column, is_cell in links:
        if not is_cell:
            flags[start, column] |= 1 << CellFlag.IN_RANGE
            continue
        is_longest = not any(i <= start and end <= j for i, j in runs - {(start, end)})
        flags[start:end, column] |= 1 << CellFlag.INSIDE | is_longest << CellFlag.LONGEST
        flags[start, column] |= 1 << CellFlag.FIRST
        flags[end - 1, column] |= 1 << CellFlag.LAST
    return {"cells": flags, "numeric": np.repeat(numeric, list(map(len, names)))}


@functools.lru_cache(maxsize=1 << 16)
def _stem_id(word: str) -> int:
    """Lets a model see that two words match even if it knows neither. No word gives 0."""
    return zlib.crc32(text.Normalizer()(word).encode(errors="replace")) >> 1 | bool(word)


@functools.lru_cache(maxsize=1 << 16)
def _shape(word: str) -> int:
    return next(number for number, holds in enumerate(_SHAPE_TESTS) if holds(word))
