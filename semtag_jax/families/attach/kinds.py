"""Tells kinds of vertices apart by their roles, where the notation does not.

`owl ( x _ 1 )` and `greet . agent` show a thing and an event, but `greet(agent=owl)` spells both
alike. Grafting must not put one in the other's place.
"""

import collections
from collections.abc import Sequence

from data_pipeline.formalisms.graphs import Graph

# A role, and whether the vertex fills it or has it.
Port = tuple[str, bool]


def inferred(graphs: Sequence[Graph]) -> list[list[int]]:
    """Returns the kind of each vertex of each graph, or 0 for a vertex with no arc.

    Two vertices are of one kind if they fill the same role or have the same role, as in type
    inference by unification.
    """
    ports = [_ports(graph) for graph in graphs]
    groups: list[frozenset[Port]] = []
    for together in {vertex for vertices in ports for vertex in vertices if vertex}:
        joined = together.union(*(group for group in groups if group & together))
        groups = [*(group for group in groups if not group & together), joined]
    kinds = {port: n for n, group in enumerate(sorted(groups, key=min), 1) for port in group}
    return [[kinds[min(vertex)] if vertex else 0 for vertex in vertices] for vertices in ports]


def _ports(graph: Graph) -> list[frozenset[Port]]:
    ports = collections.defaultdict(set)
    for head, role, dependent in graph.arcs:
        ports[head].add((role, False))
        ports[dependent].add((role, True))
    return [frozenset(ports[number]) for number in range(len(graph.vertices))]
