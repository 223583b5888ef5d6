"""What a built-in corpus must provide."""

import dataclasses
import pathlib
from collections.abc import Callable, Sequence

from data_pipeline.errors import InputError
from data_pipeline.files.downloads import Source, fetch
from data_pipeline.files.example import Splits
from data_pipeline.formalisms import Formalism
from data_pipeline.linking import Entry, Linker


@dataclasses.dataclass(frozen=True)
class Corpus:
    """A built-in corpus.

    Attributes:
        name: The value of `data.corpus`.
        description: One line, with credit to its makers.
        formalism: The language of its meanings.
        sources: The files that `read` needs. An archive stands for its members.
        read: Takes the files' paths, the kind of split and its seed.
        splits: The kinds of split that `read` knows.
        preprocessed: Whether utterances are already tokenised, with markers for entities.
        database: What its meanings run on: a SQLite file for SQL, or a fact base for terms.
        linker: Makes the linker for raw questions, if its own pairs cannot teach one.
        lexicon: Says how its constants are spoken, for a linker that its pairs do teach. If its
            utterances are raw, training uses it only with `data.corpus_lexicon`.
    """

    name: str
    description: str
    formalism: Formalism
    sources: tuple[Source, ...]
    read: Callable[[Sequence[pathlib.Path], str, int], Splits]
    splits: tuple[str, ...] = ("query", "question")
    preprocessed: bool = True
    database: Source | None = None
    linker: Callable[[], Linker] | None = None
    lexicon: Callable[[], list[Entry]] = list

    def files(self, split: str) -> list[pathlib.Path]:
        """Returns the checked files that a split needs, downloading them if need be."""
        if split not in self.splits:
            raise InputError(f"data.split for {self.name} must be {' or '.join(self.splits)}")
        return fetch(self.sources)

    def load(self, split: str, seed: int) -> Splits:
        """Returns the examples of each side."""
        return self.read(self.files(split), split, seed)
