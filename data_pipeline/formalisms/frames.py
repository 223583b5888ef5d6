"""A meaning as a call or an intent with its arguments, whatever notation spells it."""

import abc
import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from data_pipeline import MeaningError
from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.formalisms.tree import Tree, symbols

# The role of the utterance's other words, in a notation that keeps them.
WORDS = " "
# A call as plain data, whatever its notation: {"name": …, "arguments": {…}}.
CallData = Mapping[str, Any]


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

    def intents(self) -> list[str]:
        """Returns the labels of the outermost calls."""
        calls = [call for _, call in self.arguments if isinstance(call, Frame)]
        return [self.label] if self.label else [call.label for call in calls]

    def slots(self) -> Iterator[tuple[str | Value, ...]]:
        """Yields each value after the roles and inner labels that lead to it.

        An inner frame with no slots counts as a value. The outermost labels are left out.
        """
        for role, filler in self.arguments:
            if isinstance(filler, Value):
                if role != WORDS:
                    yield role, filler
            elif not self.label:
                yield from filler.slots()
            else:
                yield from ((role, filler.label, *slot) for slot in list(filler.slots()) or [()])

    def values(self) -> list[tuple[str, Value]]:
        """Returns each value within it, at any depth, after its role."""
        arguments = (argument for frame in self.walk() for argument in frame.arguments)
        return [(role, filler) for role, filler in arguments if isinstance(filler, Value)]


def several(frames: Sequence[Frame]) -> Frame:
    """Returns the frame of calls in a row, which has no label or roles. One call is itself."""
    return frames[0] if len(frames) == 1 else Frame("", tuple(("", frame) for frame in frames))


@dataclasses.dataclass(frozen=True)
class Framed(Formalism):
    """A formalism whose meanings are frames."""

    @classmethod
    def suits(cls, meanings: Sequence[str]) -> bool:
        """Returns whether meanings that a logic could read as well are, on the whole, frames."""
        return True

    @property
    def keeps_words(self) -> bool:
        """Whether a meaning holds all of its utterance: what no argument takes, as `WORDS`."""
        return False

    @property
    def has_calls(self) -> bool:
        """Whether its meanings name a tool or an intent, as data of some other kind does not."""
        return True

    @abc.abstractmethod
    def frame(self, tree: Tree) -> Frame:
        """Returns the frame of a parsed meaning."""

    @abc.abstractmethod
    def unframe(self, frame: Frame) -> list[str]:
        """Undoes `frame`, as tokens. They are well formed whatever text the strings hold."""

    def ordered(self, frame: Frame) -> Frame:
        """Returns a predicted frame with its arguments in an order that the language allows."""
        return frame

    def needs(self, meaning: str) -> list[str]:
        """Values are taken from the utterance."""
        return symbols(self.parse(meaning))

    def data(self, tree: Tree) -> Any:
        return _data(self.frame(tree))

    def calls(self, tree: Tree) -> list[CallData]:
        """Returns the outermost calls of a meaning. One that names no tool has the name ""."""
        data = self.data(tree)
        return data if isinstance(data, list) else [data]

    def parseable(self, meanings: Iterable[str]) -> Iterator[Tree]:
        """Yields the trees of those meanings that are well formed."""
        for meaning in meanings:
            with contextlib.suppress(MeaningError):
                yield self.parse(meaning)


def _data(filler: Frame | Value) -> Any:
    if isinstance(filler, Value):
        return filler.text
    roles: dict[str, list[Any]] = {}
    for role, inner in filler.arguments:
        if role != WORDS:
            roles.setdefault(role, []).append(_data(inner))
    if not filler.label:
        return roles[""]
    arguments = {role: items if len(items) > 1 else items[0] for role, items in roles.items()}
    return {"name": filler.label, "arguments": arguments}
