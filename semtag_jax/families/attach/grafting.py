"""Makes longer and deeper pairs, by putting one pair's phrase and subgraph into another."""

import collections
import itertools
import random
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from data_pipeline.formalisms.graphs import Anchored, Arc, Graph, Vertex

# The chance of grafting again, into the phrase that was just grafted.
_AGAIN = 0.5
# How many times as long as the longest real utterance a new one may be.
_GROWTH = 1.5
# The chance of a donor whose label training never has in the slot.
_ANALOGY = 0.3
_USUAL, _NEARLY_ALL = 0.02, 0.8
_MOST_SOURCES = 5000
_SIDES = (0, -1), (-1, 1)

# The label at one end of a phrase, which end that is, and the word beyond if it has no vertex.
Edge = tuple[str, int, str]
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


def phrases(pair: Anchored, companions: Container[Edge] = ()) -> Iterator[Branch]:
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
            before, after = (_edge(pair, span[end], side) in companions for end, side in _SIDES)
            yield Branch(pair, root, inside, span.start - before, span.stop + after)


def _edge(pair: Anchored, place: int, side: int) -> Edge:
    labels = {word: label for label, word in pair.graph.vertices}
    is_free = place + side in range(len(pair.words)) and place + side not in labels
    return labels[place], side, pair.words[place + side] if is_free else ""


def _companions(pairs: Sequence[Anchored]) -> set[Edge]:
    """Returns the words with no vertex that nearly always border the phrases with some label."""
    edges = collections.Counter(
        _edge(pair, range(phrase.start, phrase.stop)[end], side)
        for pair in pairs
        for phrase in phrases(pair)
        for end, side in _SIDES
    )
    totals = collections.Counter(edge[:2] for edge in edges.elements())
    return {e for e, count in edges.items() if e[2] and count > _NEARLY_ALL * (totals[e[:2]] + 1)}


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
    """Larger phrases teach more, and are drawn more."""
    return len(donor.vertices)


class _Donors:
    """The training phrases, by where they may go."""

    def __init__(self, branches: Iterable[Branch]) -> None:
        self.labelled: dict[str, list[Branch]] = collections.defaultdict(list)
        self.fillers: dict[Socket, list[str]] = collections.defaultdict(list)
        for phrase in branches:
            self.labelled[phrase.label] += [phrase] * _weight(phrase)
            self.fillers[phrase.slot].append(phrase.label)
        self._usual = [
            {label for label, n in collections.Counter(labels).items() if n > _USUAL * len(labels)}
            for labels in self.fillers.values()
        ]
        self._analogues: dict[Socket, list[Branch]] = {}

    def draw(self, slot: Socket, rng: random.Random) -> Branch:
        """Returns a phrase whose label training has in the slot, or at times an analogue."""
        if rng.random() < _ANALOGY and (analogues := self.analogues(slot)):
            return rng.choice(analogues)
        return rng.choice(self.labelled[rng.choice(self.fillers[slot])])

    def analogues(self, slot: Socket) -> list[Branch]:
        """Returns phrases that may suit a slot, although training never has their label in it.

        Such a phrase contains one of the slot's fillers, and its label is usual in another slot
        that shares a filler with this one.
        """
        if slot not in self._analogues:
            slot_labels = set(self.fillers[slot])
            alike = (
                set().union(*(labels for labels in self._usual if labels & slot_labels))
                - slot_labels
            )
            self._analogues[slot] = [
                phrase
                for label in sorted(alike)
                for phrase in self.labelled[label]
                if any(phrase.pair.graph.vertices[n].label in slot_labels for n in phrase.vertices)
            ]
        return self._analogues[slot]


def grafted(pairs: Sequence[Anchored], count: int, seed: int) -> list[Anchored]:
    """Returns up to `count` new pairs.

    A donor may come from any slot, which is what brings a modifier to a new position.
    """
    rng = random.Random(seed)
    limit = _GROWTH * max(len(pair.words) for pair in pairs)
    pairs = rng.sample(pairs, min(len(pairs), _MOST_SOURCES))
    companions = _companions(pairs)
    donors = _Donors(phrase for pair in pairs for phrase in phrases(pair, companions))
    synthetic_pairs = []
    for _ in range(count):
        real = pair = rng.choice(pairs)
        first = 1
        while hosts := [
            p for p in phrases(pair, companions) if p.root >= first and p.slot in donors.fillers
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
