"""Makes longer and deeper pairs, by putting one pair's phrase and subgraph into another."""

import collections
import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from data_pipeline.formalisms.graphs import Anchored, Arc, Graph, Vertex

# The chance of grafting again, into the phrase that was just grafted.
_AGAIN = 0.5
# How many times as long as the longest real utterance a new one may be.
_GROWTH = 1.5
# The chance that the walk to a donor's label takes another step.
_ONWARD = 0.6
# The size of the sample that hosts and donors come from.
_SOURCES = 5000

# The label of a head, and one of its roles.
Socket = tuple[str, str]


class Branch(NamedTuple):
    """A subgraph and the words that say it.

    `vertices` has `root` and all the vertices under it. No other vertex is anchored on the words
    `pair.words[start:stop]`.
    """

    pair: Anchored
    root: int
    vertices: frozenset[int]
    start: int
    stop: int

    @property
    def label(self) -> str:
        return self.pair.graph.vertices[self.root].label

    @property
    def slot(self) -> Socket:
        vertices, arcs = self.pair.graph
        outer = (a for a in arcs if a.dependent == self.root and a.head not in self.vertices)
        return next(((vertices[head].label, role) for head, role, _ in outer), ("", ""))

    @property
    def has_context(self) -> bool:
        """Whether a word outside it has a vertex. If not, a graft would combine nothing."""
        others = (v for n, v in enumerate(self.pair.graph.vertices) if n not in self.vertices)
        return any(vertex.word is not None for vertex in others)


def phrases(pair: Anchored) -> Iterator[Branch]:
    """Yields the subgraphs that only their root ties to the rest, and whose words adjoin."""
    vertices, arcs = pair.graph
    dependents = collections.defaultdict(list)
    for head, _, dependent in arcs:
        dependents[head].append(dependent)
    for root in range(len(vertices)):
        if vertices[root].word is None:
            continue
        under = [root]
        for vertex in under:
            under += [child for child in dependents[vertex] if child not in under]
        inside = frozenset(under)
        places = [place for vertex in under if (place := vertices[vertex].word) is not None]
        span = range(min(places), max(places) + 1)
        tied = any(d in inside and d != root and h not in inside for h, _, d in arcs)
        tied |= root != 0 and 0 in inside  # A cycle leads back to the graph's root.
        if not tied and sum(vertex.word in span for vertex in vertices) == len(places):
            yield Branch(pair, root, inside, span.start, span.stop)


def graft(host: Branch, donor: Branch) -> Anchored:
    """Returns the host's pair with the donor in its place. The donor's vertices come last."""
    words, (vertices, arcs) = host.pair
    said = donor.pair.words[donor.start : donor.stop]
    kept = [number for number in range(len(vertices)) if number not in host.vertices]
    old = dict(zip(kept, itertools.count()))
    new = dict(zip(sorted(donor.vertices), itertools.count(len(kept))))
    ends = old | {host.root: new[donor.root]}

    def moved(vertex: Vertex, start: int, shift: int) -> Vertex:
        label, word = vertex
        return vertex if word is None or word < start else Vertex(label, word + shift)

    placed = [moved(vertices[n], host.stop, host.start + len(said) - host.stop) for n in old]
    placed += [moved(donor.pair.graph.vertices[n], 0, host.start - donor.start) for n in new]
    joined = [Arc(old[h], role, ends[d]) for h, role, d in arcs if h in old]
    joined += [Arc(new[h], role, new[d]) for h, role, d in donor.pair.graph.arcs if h in new]
    graph = Graph(tuple(placed), tuple(joined))
    return Anchored((*words[: host.start], *said, *words[host.stop :]), graph)


def _weight(donor: Branch) -> int:
    """Returns how many times a phrase counts among the donors. Larger ones teach more."""
    return len(donor.vertices)


class _Donors:
    """The training phrases, by where they may go."""

    def __init__(self, branches: Iterable[Branch]) -> None:
        self.labelled: dict[str, list[Branch]] = collections.defaultdict(list)
        self.fillers: dict[Socket, list[str]] = collections.defaultdict(list)
        self.slots: dict[str, list[Socket]] = collections.defaultdict(list)
        for phrase in branches:
            self.labelled[phrase.label] += [phrase] * _weight(phrase)
            self.fillers[phrase.slot].append(phrase.label)
            self.slots[phrase.label].append(phrase.slot)

    def draw(self, slot: Socket, rng: random.Random) -> Branch:
        """Returns a phrase that may suit a slot.

        Its label ends a random walk from a slot to one of its fillers, on to a slot of that filler,
        and so on. So a label may reach a slot that it never fills, as far as it shares other slots
        with those that do.
        """
        label = rng.choice(self.fillers[slot])
        while rng.random() < _ONWARD:
            label = rng.choice(self.fillers[rng.choice(self.slots[label])])
        return rng.choice(self.labelled[label])


def _sources(pairs: Sequence[Anchored], rng: random.Random) -> list[Anchored]:
    """Returns a sample in which each distinct graph is as common as any other."""
    by_graph = collections.defaultdict(list)
    for pair in pairs:
        by_graph[tuple(label for label, _ in pair.graph.vertices), pair.graph.arcs].append(pair)
    return [rng.choice(group) for group in rng.choices(list(by_graph.values()), k=_SOURCES)]


def grafted(pairs: Sequence[Anchored], count: int, seed: int) -> list[Anchored]:
    """Returns up to `count` new pairs.

    A donor may come from any slot, which is what brings a modifier to a new position.
    """
    rng = random.Random(seed)
    limit = _GROWTH * max(len(pair.words) for pair in pairs)
    pairs = _sources(pairs, rng)
    donors = _Donors(phrase for pair in pairs for phrase in phrases(pair))
    synthetic_pairs = []
    for _ in range(count):
        real = pair = rng.choice(pairs)
        first = 1
        while hosts := [
            p
            for p in phrases(pair)
            if p.root >= first and p.has_context and p.slot in donors.fillers
        ]:
            host = rng.choice(hosts)
            donor = donors.draw(host.slot, rng)
            if len((longer := graft(host, donor)).words) > limit:
                break
            pair, first = longer, len(longer.graph.vertices) - len(donor.vertices) + 1
            if rng.random() > _AGAIN:
                break
        if pair is not real:
            synthetic_pairs.append(pair)
    return synthetic_pairs
