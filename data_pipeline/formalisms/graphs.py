"""A meaning as symbols and the labelled arcs between them."""

import abc
import dataclasses
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from data_pipeline import InputError
from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.formalisms.frames import Frame, Framed, Value
from data_pipeline.formalisms.tree import Tree

T = TypeVar("T")

# The role of each argument whose place does not matter, and of each further word of a value.
AND, NEXT = "and", "+"
# What follows the role that a value fills.
_KINDS = {"string": '="', "number": "=#", "literal": "=="}


class Vertex(NamedTuple):
    """A symbol, and the place of the word that says it, if that is known."""

    label: str
    word: int | None = None


class Arc(NamedTuple):
    """The vertex numbered `dependent` fills a role of the one numbered `head`."""

    head: int
    role: str
    dependent: int


class Graph(NamedTuple):
    """The first vertex is the root. A vertex may fill several roles."""

    vertices: tuple[Vertex, ...]
    arcs: tuple[Arc, ...] = ()


class Anchored(NamedTuple):
    """A pair, in which a word has at most one vertex. A vertex with no word is silent."""

    words: tuple[str, ...]
    graph: Graph


@dataclasses.dataclass(frozen=True)
class Graphed(Formalism):
    """A formalism whose meanings are graphs."""

    @abc.abstractmethod
    def graph(self, tree: Tree) -> Graph:
        """Returns the graph of a parsed meaning."""

    @abc.abstractmethod
    def ungraph(self, graph: Graph) -> list[str]:
        """Undoes `graph`, as tokens. Every vertex has its word."""


def unfold(root: T, expand: Callable[[T], tuple[str, Sequence[tuple[str, T]]]]) -> Graph:
    """Returns the graph of a tree, given each part's label, and its roles and their fillers."""
    vertices: list[Vertex] = []
    arcs = []
    pending = [(0, "", root)]
    while pending:
        head, role, part = pending.pop()
        label, arguments = expand(part)
        arcs.append(Arc(head, role, len(vertices)))
        pending += [(len(vertices), *argument) for argument in reversed(arguments)]
        vertices.append(Vertex(label))
    return Graph(tuple(vertices), tuple(arcs[1:]))


def fold(graph: Graph, join: Callable[[str, list[tuple[str, T]]], T]) -> T:
    """Undoes `unfold`, for a tree whose heads come before their dependents."""
    arguments: list[list[tuple[str, T]]] = [[] for _ in graph.vertices]
    for head, role, dependent in sorted(graph.arcs, key=lambda arc: -arc.dependent):
        filler = join(graph.vertices[dependent].label, arguments[dependent])
        arguments[head].insert(0, (role, filler))
    return join(graph.vertices[0].label, arguments[0])


def numbered(arguments: Sequence[T], *, commutative: bool = False) -> list[tuple[str, T]]:
    """Gives each argument its place as a role, unless places do not matter."""
    return [(AND if commutative else str(n), argument) for n, argument in enumerate(arguments, 1)]


@dataclasses.dataclass(frozen=True)
class _Frames:
    """A value is a chain of its words, and the role that it fills tells its kind."""

    formalism: Framed

    def graph(self, tree: Tree) -> Graph:
        def expand(part: Frame | Value) -> tuple[str, list[tuple[str, Frame | Value]]]:
            if isinstance(part, Value):
                word, space, rest = part.text.partition(" ")
                return word, [(NEXT, Value(rest))] if space else []
            return part.label, [
                (role + _KINDS[filler.kind] if isinstance(filler, Value) else role, filler)
                for role, filler in part.arguments
            ]

        return unfold(self.formalism.frame(tree), expand)  # type: ignore[arg-type]

    def ungraph(self, graph: Graph) -> list[str]:
        def argument(role: str, filler: Frame) -> tuple[str, Frame | Value]:
            for kind, suffix in _KINDS.items():
                if role.endswith(suffix):
                    text = " ".join(word.label for word in filler.walk())
                    return role.removesuffix(suffix), Value(text, kind)  # type: ignore[arg-type]
            return role, filler

        def join(label: str, arguments: list[tuple[str, Frame]]) -> Frame:
            return Frame(label, tuple(argument(*pair) for pair in arguments))

        return self.formalism.unframe(fold(graph, join))


def graphed(formalism: Formalism) -> Graphed | _Frames:
    """Returns what turns a formalism's meanings into graphs and back, or raises `InputError`."""
    if isinstance(formalism, Graphed):
        return formalism
    if isinstance(formalism, Framed):
        return _Frames(formalism)
    raise InputError(
        f"the attach family needs meanings that are trees or graphs of symbols, and those of the "
        f"{formalism.name} formalism are not. Use the lstm preset."
    )
