"""What a meaning language must provide."""

import abc
import dataclasses
import re
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from data_pipeline import MeaningError
from data_pipeline.formalisms.tree import Leaf, Role, Tree, normal_form

MAX_TOKENS = 2048
MAX_DEPTH = 200
NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def check_length(tokens: Sequence[str]) -> None:
    """Raises `MeaningError` for a meaning that is too long."""
    if len(tokens) > MAX_TOKENS:
        raise MeaningError(f"the meaning has {len(tokens)} tokens, and the limit is {MAX_TOKENS}")


@dataclasses.dataclass(frozen=True)
class Formalism(abc.ABC):
    """A meaning language in one notation. Its fields are plain values, saved with a run.

    Attributes:
        marker_pattern: Matches the entity markers of the data at hand, with their kind as its first
            group. Linking sets it, and without it no word is a marker.
    """

    name: ClassVar[str]
    # Whether subtrees answer to phrases of the question, so that both can be swapped together.
    mirrors_phrases: ClassVar[bool] = True

    marker_pattern: str = dataclasses.field(default="", kw_only=True)

    @classmethod
    def resembles(cls, meaning: str) -> bool:
        """Returns whether a meaning, if it parses, speaks for detecting this formalism."""
        return False

    @classmethod
    def variants(cls) -> list[Self]:
        """Returns the notations that detection tries, in order."""
        return [cls()]

    @abc.abstractmethod
    def tokenize(self, meaning: str) -> list[str]:
        """Cuts any string, well formed or not, into decoder tokens."""

    @abc.abstractmethod
    def parse(self, meaning: str) -> Tree:
        """Returns the tree whose leaves are `tokenize(meaning)`, or raises `MeaningError`."""

    @abc.abstractmethod
    def write(self, tokens: Sequence[str]) -> str:
        """Joins any tokens, well formed or not, in this notation."""

    def assemble(self, tokens: Sequence[str]) -> Tree:
        """Returns the tree whose leaves are these tokens, or raises `MeaningError`.

        A formalism whose parser reads tokens replaces this, and so needs no text in between.
        """
        return self.parse(self.write(tokens))

    def fit(self, meanings: Sequence[str]) -> Self:
        """Returns the formalism in the notation that these training meanings use."""
        return self

    def fit_to_pairs(self, pairs: Sequence[tuple[str, str]]) -> Self:
        """Is `fit` for (utterance, meaning) pairs. Only some notations need the utterances."""
        return self.fit([meaning for _, meaning in pairs])

    def needs(self, meaning: str) -> list[str]:
        """Returns the tokens that a parser cannot write unless training shows them."""
        return self.tokenize(meaning)

    def canonical(self, tree: Tree) -> Tree:
        """Renames variables in a fixed way, so that a parser need not learn arbitrary names."""
        return tree

    def normal_form(self, tree: Tree) -> str:
        """Returns the text that normalised match compares."""
        return normal_form(tree)

    def measures(self, prediction: str, gold: str) -> dict[str, bool]:
        """Returns the measures that this language adds, or defines in its own way."""
        return {}

    def data(self, tree: Tree) -> Any:
        """Returns the meaning as data that `json.dumps` takes, or None if it has no such form."""
        return None

    def constant(self, value: str, like: Leaf) -> str:
        """Returns the token for the name or number `value`, typed and quoted as `like` is."""
        return value

    def marker(self, word: str) -> Leaf | None:
        """Returns the leaf for a word that is one of the data's entity markers."""
        match = self.marker_pattern and re.fullmatch(self.marker_pattern, word)
        return Leaf(word, Role.ENTITY, match[1], word, is_marker=True) if match else None

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, **dataclasses.asdict(self)}
