"""An arc back to a vertex above, as a silent vertex that names the way there.

In "the owl that Ana saw", the theme of `see` is the `owl` that `see` hangs from. A search that
points at that word must tell it from every noun before it, and fails when clauses nest deeper than
in training. A gap says "the head of the nearest `nmod` arc above", which holds at any depth.
"""

from collections.abc import Sequence

from data_pipeline.formalisms.graphs import Arc, Graph, Vertex, depth_first
from semtag_jax.families.attach.spelling import KIND, PLACEHOLDER
from semtag_jax.families.attach.walks import NOWHERE, NULL, Inventory, Step, roots

# A gap's label is this and a role. It is a pattern, so a gap that leads nowhere still prints.
_GAP = f"{PLACEHOLDER}{KIND}^"


def opened(graph: Graph) -> Graph:
    """Returns the graph with a gap at the end of each arc that a gap can stand for."""
    if len({0, *(arc.dependent for arc in graph.arcs)}) > len(graph.arcs):  # Nothing is shared.
        return graph
    vertices, starts = list(graph.vertices), roots(graph)
    # For each vertex, the head of the nearest arc of each role above it.
    above: dict[int, dict[str, int]] = {root: {} for root in starts}
    gaps = {}
    for arc in depth_first(graph, starts):
        head, role, dependent = arc
        ways = [way for way, vertex in above[head].items() if vertex == dependent]
        if ways and arc not in gaps and vertices[dependent].word is not None:
            gaps[arc] = Arc(head, role, len(vertices))
            vertices.append(Vertex(_GAP + ways[0]))
        above.setdefault(dependent, above[head] | {role: head})
    return Graph(tuple(vertices), tuple(gaps.get(arc, arc) for arc in graph.arcs))


def closed(steps: Sequence[Step], inventory: Inventory) -> list[Step]:
    """Undoes `opened` in the steps of a search: each gap becomes an arc to the word it names."""
    heads = {step.head for step in steps}

    def close(number: int, step: Step) -> Step:
        label = inventory.labels[step.label - 1]
        if step.label == NULL or number in heads or not label.startswith(_GAP):
            return step
        arc = steps[step.head]
        while arc.head and _GAP + inventory.roles[arc.role - 1] != label:
            arc = steps[arc.head]
        place = steps[arc.head].place
        return step if place == NOWHERE else Step(step.head, step.role, place, NULL, place)

    return [close(number, step) for number, step in enumerate(steps)]
