"""Makes one vertex of a name that a meaning writes more often than its utterance says it.

In "Ana wants to sing", `want(agent=Ana, xcomp=sing(agent=Ana))` has one vertex for Ana.
"""

import collections
import re
from collections.abc import Iterator, Sequence

from data_pipeline.formalisms import Role, Tree, tree
from data_pipeline.formalisms.graphs import MARK, Arc, Graph, marks_of


def merged(graph: Graph, meaning: Tree, words: Sequence[str]) -> Graph:
    """Returns the graph in which each repeat is the nearest earlier vertex with its label.

    Only a vertex on a word can have two heads. So syntax, variables, entities that give their word
    to a symbol and labels that no word spells are left as they are.
    """
    written = collections.Counter(label for label, word in graph.vertices if word is None)
    said = collections.Counter(word.lower() for word in words)
    surplus = {
        label: count - times
        for label, count in written.items()
        if count > 1 and 0 < (times := _times_said(label, said)) < count
    }
    if not surplus:
        return graph
    for leaf in tree.leaves(meaning):
        if leaf.implies or leaf.role in (Role.SYNTAX, Role.VARIABLE):
            surplus.pop(leaf.token, None)
    originals: dict[int, int] = {}
    for _, repeat, original in sorted(_repeats(graph), key=lambda pair: (pair[0], -pair[1])):
        label = graph.vertices[repeat].label
        if surplus.get(label) and repeat not in originals:
            surplus[label] -= 1
            originals[repeat] = original
    return _without(graph, originals)


def _times_said(label: str, said: collections.Counter[str]) -> int:
    return max(said[part] for part in [label.lower(), *re.findall(r"[^\W_]+", label.lower())])


def _repeats(graph: Graph) -> Iterator[tuple[int, int, int]]:
    """Yields (distance, repeat, original) for each leaf that is written like an earlier vertex."""
    vertices, arcs = graph
    paths = {0: {0}}
    latest_roles: dict[int, str] = {}
    for head, role, dependent in arcs:
        earlier = [n for n in paths if vertices[n] == vertices[dependent]]
        paths[dependent] = paths.get(head, {head}) | {dependent}
        is_leaf = all(arc.role == MARK for arc in arcs if arc.head == dependent)
        # The search shares no vertex in a role that its head has just filled.
        if is_leaf and role not in (MARK, latest_roles.get(head)):
            for original in earlier:
                if marks_of(graph, original) == marks_of(graph, dependent):
                    yield len(paths[original] ^ paths[dependent]), dependent, original
        latest_roles[head] = role


def _without(graph: Graph, originals: dict[int, int]) -> Graph:
    """Returns the graph without the repeats and their marks. Their arcs go to the originals."""
    dropped = {*originals, *(arc.dependent for arc in graph.arcs if arc.head in originals)}
    kept = [number for number in range(len(graph.vertices)) if number not in dropped]
    numbers = {old: new for new, old in enumerate(kept)}
    for repeat, original in sorted(originals.items()):
        numbers[repeat] = numbers[original]
    arcs = (Arc(numbers[h], role, numbers[d]) for h, role, d in graph.arcs if h not in originals)
    return Graph(tuple(graph.vertices[number] for number in kept), tuple(arcs))
