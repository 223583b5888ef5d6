"""What a corpus must provide, whether it is built in, a user's files or a plugin's."""

import abc
import dataclasses
import pathlib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from data_pipeline import DataSettings, InputError
from data_pipeline.entities import Entry, Linker
from data_pipeline.example import Splits
from data_pipeline.files import SourceFile, fetch
from data_pipeline.formalisms import Formalism
from data_pipeline.schemas import Tools


class Contents(NamedTuple):
    """What a corpus holds.

    Attributes:
        splits: The examples of each side.
        formalism: The language of their meanings.
        skipped: How many bad rows each side had.
        set_aside: The sides that were cut from pairs which the user gave for training.
        synonyms: The value that each lower-cased phrase stands for.
        tools: The tools that the meanings call, if their schemas are known.
    """

    splits: Splits
    formalism: Formalism
    skipped: Mapping[str, int] = {}
    set_aside: Sequence[str] = ()
    synonyms: Mapping[str, str] = {}
    tools: Tools | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Corpus(abc.ABC):
    """A source of pairs.

    Attributes:
        name: The value of `data.corpus`.
        description: One line, with credit to its makers.
        preprocessed: The default of `data.preprocessed`.
        database: The default of `data.database`.
        facts: The default of `data.facts`.
        linker: Makes the linker for raw questions, if its own pairs cannot teach one.
        lexicon: Says how its constants are spoken, for a linker that its pairs do teach. If its
            utterances are raw, training uses it only with `data.corpus_lexicon`.
    """

    name: str
    description: str
    preprocessed: bool = False
    database: SourceFile | None = None
    facts: SourceFile | None = None
    linker: Callable[[], Linker] | None = None
    lexicon: Callable[[], list[Entry]] = list

    @abc.abstractmethod
    def read(self, settings: DataSettings) -> Contents:
        """Returns "train", and any of "dev" and of the sides whose names start with "test"."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Pinned(Corpus):
    """A corpus in files with fixed addresses and checksums.

    Attributes:
        formalism: The language of its meanings.
        sources: The files that `reader` needs. An archive stands for its members.
        reader: Takes the files' paths, the kind of split and its seed.
        splits: The kinds of split that `reader` knows.
        tools: Takes the files' paths, and returns the tools that the meanings call. The formalism
            is then fitted to their schemas and to the training pairs.
    """

    formalism: Formalism
    sources: tuple[SourceFile, ...]
    reader: Callable[[Sequence[pathlib.Path], str, int], Splits]
    splits: tuple[str, ...] = ("query", "question")
    tools: Callable[[Sequence[pathlib.Path]], Tools] | None = None

    def files(self, split: str) -> list[pathlib.Path]:
        """Returns the checked files that a split needs, downloading them if need be."""
        if split not in self.splits:
            raise InputError(f"data.split for {self.name} must be {' or '.join(self.splits)}")
        return fetch(self.sources)

    def load(self, split: str, seed: int) -> Splits:
        return self.reader(self.files(split), split, seed)

    def read(self, settings: DataSettings) -> Contents:
        return self.contents(self.load(settings.split, settings.split_seed), settings.split)

    def contents(self, splits: Splits, split: str) -> Contents:
        """Returns the sides that `load` gave, or a cached copy of them, with all else."""
        tools = self.tools(self.files(split)) if self.tools else None
        return Contents(splits, self.formalism, tools=tools)
