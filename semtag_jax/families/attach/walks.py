"""A graph over an utterance's words as the steps of a depth-first walk, and back."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from data_pipeline.batches.buckets import Arrays
from data_pipeline.batches.vocabulary import PAD
from data_pipeline.formalisms.graphs import Anchored, Arc, Graph, Vertex

# Places count the words from 1. Place 0 is for the root's head, and for a silent vertex, which is
# one that no word says.
NOWHERE = 0
# The role that ends a vertex's arcs, and the label of a word that has no vertex or has one already.
STOP = NULL = PAD
# The role of a vertex that fills no other.
ROOT = ""


class Step(NamedTuple):
    """An arc, as a search records it. Step 0 stands for the root's head.

    Attributes:
        head: The step that brought its head.
        role: Its role.
        place: Where its filler's word is.
        label: Its filler's label, or `NULL` if an earlier step brought that vertex.
        standing: `place`, or for a silent filler, where its head stands.
    """

    head: int
    role: int
    place: int
    label: int
    standing: int


@dataclasses.dataclass(frozen=True)
class Inventory:
    """Numbers the labels and the roles from 1, after `NULL` and `STOP`.

    Attributes:
        shared: The roles that a vertex may fill besides another.
        forest: Whether a graph may have several roots.
        arities: The number of arguments of each label that always has the same number. It is
            empty unless the roles are positions: "1", "2" and so on.
    """

    labels: Sequence[str]
    roles: Sequence[str]
    shared: Sequence[str]
    forest: bool
    arities: Mapping[str, int]

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> Self:
        shared = set()
        for graph in graphs:
            heads = collections.Counter(arc.dependent for arc in graph.arcs)
            shared |= {role for _, role, d in graph.arcs if heads[d] > 1 or not d}
        labels = {vertex.label for graph in graphs for vertex in graph.vertices}
        roles = {ROOT, *(arc.role for graph in graphs for arc in graph.arcs)}
        forest = any(len(roots(graph)) > 1 for graph in graphs)
        arities = _arities(graphs) if "1" in roles else {}
        return cls(sorted(labels), sorted(roles), sorted(shared), forest, arities)

    def rules(self) -> tuple[tuple[int, int, int], ...]:
        """Returns each (label, role, the only role that may follow it).

        A label's first role is listed as following `STOP`.
        """
        labels, roles = self._numbers
        fixed = {NULL: [ROOT]} if not self.forest else {}
        fixed |= {labels[k]: list(map(str, range(1, n + 1))) for k, n in self.arities.items()}
        return tuple(
            (label, *pair)
            for label, names in fixed.items()
            for pair in itertools.pairwise([STOP, *map(roles.__getitem__, names), STOP])
        )

    def row(self, pair: Anchored) -> Arrays:
        """Returns each place's tag and when it is attached, and the steps that `Attacher` reads."""
        (vertices, arcs), (labels, roles) = pair.graph, self._numbers
        outgoing = collections.defaultdict(list)
        for head, role, dependent in arcs:
            outgoing[head].append((roles[role], dependent))
        outgoing[-1] = [(roles[ROOT], root) for root in roots(pair.graph)]
        tags, times = ([0] * (len(pair.words) + 1) for _ in range(2))
        steps: list[tuple[int, ...]] = []
        stops: list[tuple[int, ...]] = []
        latest = NOWHERE

        def visit(vertex: int, standing: int, label: int, fills: int, head: int) -> None:
            nonlocal latest
            previous = STOP
            for role, dependent in outgoing.pop(vertex, ()):
                word = vertices[dependent].word
                place = NOWHERE if word is None else word + 1
                new_label = NULL if tags[place] else labels[vertices[dependent].label]
                site = standing, label, previous, fills, head, latest
                steps.append((len(steps) + 1, role, place, new_label, *site))
                previous = role
                if new_label and place:
                    tags[place], times[place], latest = new_label, len(steps), place
                if new_label:
                    visit(dependent, place or standing, new_label, role, label)
            site = standing, label, previous, fills, head, latest
            stops.append((len(steps) + 1, STOP, NOWHERE, NULL, *site))

        visit(-1, NOWHERE, NULL, STOP, NULL)
        fields = {"tags": tags, "times": times, "target": steps, "stops": stops}
        return {name: np.array(values, np.int32) for name, values in fields.items()}

    def graph(self, steps: Sequence[Step]) -> Graph:
        """Returns what a search built. A silent vertex has the word where it stands."""
        vertices: list[Vertex] = []
        arcs, brought, anchored = [], {}, {}
        for number, (head, role, place, label, standing) in enumerate(steps[1:], 1):
            if label != NULL:
                brought[number] = anchored[place] = len(vertices)
                vertices.append(Vertex(self.labels[label - 1], max(standing - 1, 0)))
            if head:
                arcs.append(Arc(brought[head], self.roles[role - 1], anchored[place]))
        return Graph(tuple(vertices), tuple(arcs))

    def word_arcs(self, steps: Sequence[Step]) -> Iterator[tuple[int | None, str, int]]:
        """Yields (head, role, dependent) for the arcs between words.

        An arc that passes through vertices with no word is named after their labels.
        """
        for head, role, place, _, _ in steps[1:]:
            if place == NOWHERE:
                continue
            passed = []
            while head and steps[head].place == NOWHERE:
                passed.append(self.labels[steps[head].label - 1])
                head = steps[head].head
            name = " ".join(reversed(passed)).strip() or self.roles[role - 1] or "root"
            yield steps[head].place - 1 if head else None, name, place - 1

    @functools.cached_property
    def _numbers(self) -> list[dict[str, int]]:
        return [{name: n for n, name in enumerate(names, 1)} for names in (self.labels, self.roles)]


def roots(graph: Graph) -> list[int]:
    """Returns the first vertex, and any other that fills no role."""
    filling = {arc.dependent for arc in graph.arcs} - {0}
    return [vertex for vertex in range(len(graph.vertices)) if vertex not in filling]


def _arities(graphs: Sequence[Graph]) -> dict[str, int]:
    seen = collections.defaultdict(set)
    for vertices, arcs in graphs:
        for number, (label, _) in enumerate(vertices):
            roles = [role for head, role, _ in arcs if head == number]
            seen[label].add(len(roles) if all(map(str.isdigit, roles)) else -1)
    return {
        label: max(counts)
        for label, counts in sorted(seen.items())
        if min(counts) == max(counts) >= 0
    }
