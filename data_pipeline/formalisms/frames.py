"""A meaning as a call or an intent with its arguments, whatever notation spells it."""

import abc
import dataclasses
from collections.abc import Iterator
from typing import Literal, NamedTuple

from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.formalisms.tree import Tree

# The role of the utterance's other words, in a notation that keeps them.
WORDS = " "


class Value(NamedTuple):
    """A string without its quotes and escapes, or a number or any other literal as written."""

    text: str
    kind: Literal["string", "number", "literal"] = "string"


class Frame(NamedTuple):
    """A label, and the role and filler of each argument in the order written.

    A role that holds a list is repeated, once for each item.
    """

    label: str
    arguments: tuple[tuple[str, "Frame | Value"], ...] = ()

    def walk(self) -> Iterator["Frame"]:
        """Yields this frame, and then those within it."""
        yield self
        for _, filler in self.arguments:
            if isinstance(filler, Frame):
                yield from filler.walk()


@dataclasses.dataclass(frozen=True)
class Framed(Formalism):
    """A formalism whose meanings are frames."""

    @property
    def keeps_words(self) -> bool:
        """Whether a meaning holds all of its utterance: what no argument takes, as `WORDS`."""
        return False

    @abc.abstractmethod
    def frame(self, tree: Tree) -> Frame:
        """Returns the frame of a parsed meaning."""

    @abc.abstractmethod
    def unframe(self, frame: Frame) -> list[str]:
        """Undoes `frame`, as tokens. They are well formed whatever text the strings hold."""
