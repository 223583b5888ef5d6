"""What a meaning language must provide."""

import abc
import dataclasses
import re
from collections.abc import Sequence
from typing import ClassVar, Self

from data_pipeline.errors import MeaningError
from data_pipeline.formalisms.tree import Leaf, Tree

MAX_TOKENS = 2048
MAX_DEPTH = 200
NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def check_length(tokens: Sequence[str]) -> None:
    """Raises `MeaningError` for a meaning that is too long."""
    if len(tokens) > MAX_TOKENS:
        raise MeaningError(f"the meaning has {len(tokens)} tokens, and the limit is {MAX_TOKENS}")


@dataclasses.dataclass(frozen=True)
class Formalism(abc.ABC):
    """A meaning language in one notation. Its fields are plain values, saved with a run."""

    name: ClassVar[str]
    # Whether subtrees answer to phrases of the question, so that both can be swapped together.
    mirrors_phrases: ClassVar[bool] = True

    @abc.abstractmethod
    def tokenize(self, meaning: str) -> list[str]:
        """Cuts any string, well formed or not, into decoder tokens."""

    @abc.abstractmethod
    def parse(self, meaning: str) -> Tree:
        """Returns the tree whose leaves are `tokenize(meaning)`, or raises `MeaningError`."""

    @abc.abstractmethod
    def write(self, tokens: Sequence[str]) -> str:
        """Joins any tokens, well formed or not, in this notation."""

    def fit(self, meanings: Sequence[str]) -> Self:
        """Returns the formalism in the notation that these training meanings use."""
        return self

    def canonical(self, tree: Tree) -> Tree:
        """Renames variables in a fixed way, so that a parser need not learn arbitrary names."""
        return tree

    def measures(self, prediction: str, gold: str) -> dict[str, bool]:
        """Returns the measures that this language adds, or defines in its own way."""
        return {}

    def constant(self, value: str, like: Leaf) -> str:
        """Returns the token for the name or number `value`, typed and quoted as `like` is."""
        return value
