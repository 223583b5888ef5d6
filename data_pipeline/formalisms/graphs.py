"""A meaning as symbols and the labelled arcs between them."""

import abc
import collections
import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Self, TypeVar

from data_pipeline import InputError
from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.formalisms.frames import Frame, Framed, Value
from data_pipeline.formalisms.tree import Tree

T = TypeVar("T")

# The role of each argument whose place does not matter, and of each further word of a value.
AND, NEXT = "and", "+"
# The role of a mark before a label, such as the `*` of `* owl`.
MARK = "*"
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

    def fit_to_graphs(self, examples: Sequence[tuple[Graph, Tree]]) -> Self:
        """Returns the formalism that writes these anchored graphs as their meanings are written."""
        return self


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
    """Undoes `unfold`, for a graph whose arcs are in depth-first order.

    A vertex that fills several roles has its arguments the first time, and then only its marks.
    """
    vertices, arcs = graph
    first = {arc.dependent: number for number, arc in reversed(list(enumerate(arcs)))} | {0: -1}
    arguments: list[list[tuple[str, T]]] = [[] for _ in vertices]
    for number, (head, role, dependent) in reversed(list(enumerate(arcs))):
        if first[dependent] == number:
            inside = arguments[dependent]
        else:
            inside = [(MARK, join(mark, [])) for mark in marks_of(graph, dependent)]
        arguments[head].insert(0, (role, join(vertices[dependent].label, inside)))
    return join(vertices[0].label, arguments[0])


def marks_of(graph: Graph, vertex: int) -> list[str]:
    """Returns the labels of a vertex's marks."""
    return [graph.vertices[d].label for h, role, d in graph.arcs if h == vertex and role == MARK]


def depth_first(graph: Graph, roots: Iterable[int]) -> Iterator[Arc]:
    """Yields the arcs that the roots lead to, with each head's in their order."""
    outgoing = collections.defaultdict(list)
    for arc in reversed(graph.arcs):
        outgoing[arc.head].append(arc)
    for root in roots:
        pending = outgoing.pop(root, [])
        while pending:
            yield (arc := pending.pop())
            pending += outgoing.pop(arc.dependent, [])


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
