"""A meaning as symbols and the labelled arcs between them."""

import abc
import dataclasses
from typing import NamedTuple

from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.formalisms.tree import Tree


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


@dataclasses.dataclass(frozen=True)
class Graphed(Formalism):
    """A formalism whose meanings are graphs."""

    @abc.abstractmethod
    def graph(self, tree: Tree) -> Graph:
        """Returns the graph of a parsed meaning."""

    @abc.abstractmethod
    def ungraph(self, graph: Graph) -> list[str]:
        """Undoes `graph`, as tokens. Every vertex has its word."""
