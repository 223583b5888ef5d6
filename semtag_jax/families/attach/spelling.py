"""Labels that their own word spells, such as `owl()`, as patterns that any word can fill."""

import collections
import dataclasses
import re
from collections.abc import Container, Mapping, Sequence

from data_pipeline.formalisms.graphs import Anchored, Graph, Vertex
from data_pipeline.values import cues
from semtag_jax.families.attach import kinds

# In a pattern, this stands for the vertex's word.
PLACEHOLDER = "\0"
# What follows this in a pattern is its kind, which is not spelled.
KIND = "\1"
# A pattern with more than this share of the spelled vertices says nothing of what they are.
_NEARLY_ALL = 0.9
# Novelty is measured after this many pairs, so that it does not depend on how many there are.
_PAIRS_SEEN = 100
# The labels are an open class if a pair is then expected to spell more new ones than this.
_NEW_LABELS = 0.1


@dataclasses.dataclass(frozen=True)
class Spelling:
    """How words spell labels.

    Attributes:
        stems: What a word spells, where that is not the word: "froze" may spell "freeze".
        is_open: Whether any word may fill a pattern. Otherwise only a marker may.
    """

    stems: Mapping[str, str]
    is_open: bool = True

    def abstract(self, label: str, word: str) -> str:
        """Returns a label with `PLACEHOLDER` where it spells the word, as `owl()` spells "owl"."""
        before, stem, after = label.partition(self.stems.get(word, word))
        is_whole = stem and not (before[-1:].isalnum() or after[:1].isalnum())
        return before + PLACEHOLDER + after if is_whole else label

    def spell(self, pattern: str, word: str) -> str:
        return pattern.partition(KIND)[0].replace(PLACEHOLDER, self.stems.get(word, word))


def bare(label: str) -> str:
    """Returns a label without the marks around it."""
    return re.sub(r"^\W+|\W+$", "", label)


def abstracted(pairs: Sequence[Anchored], markers: Container[str]) -> tuple[Spelling, list[Graph]]:
    """Returns the graphs with patterns for markers, and for all the labels of an open class.

    The pairs have their words as they would be copied.
    """
    is_open = _novelty(pairs, markers) > _NEW_LABELS
    spelling = Spelling(_stems(pairs, markers) if is_open else {}, is_open)

    def abstract(pair: Anchored) -> Graph:
        vertices = list(pair.graph.vertices)
        heads = {arc.dependent: arc.head for arc in pair.graph.arcs}
        for number, (label, word) in enumerate(vertices):
            place = vertices[heads.get(number, number)].word if word is None else word
            if place is not None and bare(label) and (is_open or pair.words[place] in markers):
                vertices[number] = Vertex(spelling.abstract(label, pair.words[place]), word)
        return Graph(tuple(vertices), pair.graph.arcs)

    patterns = list(map(abstract, pairs))
    return spelling, _with_kinds(patterns, pairs) if is_open else patterns


def _novelty(pairs: Sequence[Anchored], markers: Container[str]) -> float:
    """Returns Σ f (1 − f)^`_PAIRS_SEEN`, where f is the share of pairs that spell a label.

    That is how many new ones a pair is expected to spell after so many others (Good 1953). Symbols
    that are common, or that no word spells, add little or nothing.
    """
    counts = collections.Counter[str]()
    for words, graph in pairs:
        said = ((label, words[word]) for label, word in graph.vertices if word is not None)
        counts.update(
            {
                label
                for label, word in said
                if word not in markers and cues.key(word) == cues.key(bare(label))
            }
        )
    return sum(n / len(pairs) * (1 - n / len(pairs)) ** _PAIRS_SEEN for n in counts.values())


def _with_kinds(patterns: list[Graph], pairs: Sequence[Anchored]) -> list[Graph]:
    """Splits a pattern that nearly all vertices have, by their roles and their capitals."""
    labels = (vertex.label for graph in patterns for vertex in graph.vertices)
    counts = collections.Counter(label for label in labels if PLACEHOLDER in label)
    vague = {pattern for pattern, count in counts.items() if count > _NEARLY_ALL * counts.total()}
    if not vague or not any(graph.arcs for graph in patterns):
        return patterns

    def split(vertex: Vertex, spelled: Vertex, kind: int) -> Vertex:
        case = "A" if bare(spelled.label)[:1].isupper() else "a"
        label = f"{vertex.label}{KIND}{kind}{case}"
        return vertex._replace(label=label) if vertex.label in vague else vertex

    return [
        Graph(tuple(map(split, graph.vertices, pair.graph.vertices, graph_kinds)), graph.arcs)
        for graph, pair, graph_kinds in zip(patterns, pairs, kinds.inferred(patterns), strict=True)
    ]


def _stems(pairs: Sequence[Anchored], markers: Container[str]) -> dict[str, str]:
    seen = collections.Counter(
        (words[word], label)
        for words, graph in pairs
        for label, word in graph.vertices
        if word is not None and words[word] not in markers
    )
    usual = {word: bare(label) for word, label in sorted(seen, key=seen.__getitem__)}
    return {word: stem for word, stem in sorted(usual.items()) if stem not in ("", word)}
