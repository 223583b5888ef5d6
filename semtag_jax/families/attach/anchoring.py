"""Puts each vertex of a meaning's graph on the word that says it, or on none."""

import collections
import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from data_pipeline import text
from data_pipeline.formalisms import Tree, tree
from data_pipeline.formalisms.graphs import Anchored, Graph, Vertex
from data_pipeline.values import cues

_ROUNDS = 3
_EM_ROUNDS = 10
_MESSAGE_ROUNDS = 5
# How much likelier a word must be under a label than under none, to be worth anchoring on.
_SILENCE = 0.3
# The cost, in nats, of each word that an arc spans.
_STRETCH = 0.3
# The gain, in nats, of anchoring a label on a word of its name.
_NAME_BONUS = 4.0


class Problem(NamedTuple):
    """A pair with the anchors that are known, and the vertices and words that are left."""

    pair: Anchored
    vertices: list[int]
    places: list[int]


def problem(words: tuple[str, ...], meaning: Tree, graph: Graph) -> Problem:
    """Anchors each entity on its word, and lists the vertices and words that are left.

    Syntax and variables get no word. If an entity implies a symbol, its head takes the entity's
    word, and the entity itself gets none.
    """
    leaves = {leaf.token: leaf for leaf in tree.leaves(meaning)}
    heads = {arc.dependent: arc.head for arc in graph.arcs}
    size = len(words)
    places = [v.word if v.word in range(size) else None for v in graph.vertices]
    free = []
    for number, (label, _) in enumerate(graph.vertices):
        leaf = leaves.get(label, tree.Leaf(label, tree.Role.SYMBOL))
        if not label or leaf.role in (tree.Role.SYNTAX, tree.Role.VARIABLE):
            continue
        bearer = heads.get(number, number) if leaf.implies else number
        said = (p for p, w in enumerate(words) if w == leaf.phrase and p not in places)
        if places[bearer] is None:
            places[bearer] = next(said, None)
        if bearer == number:
            free.append(number)
    return Problem(
        _placed(Anchored(words, graph), places),
        [number for number in free if places[number] is None],
        [place for place in range(size) if place not in places],
    )


def anchor(problems: Sequence[Problem]) -> list[Anchored]:
    """Returns each pair with its likeliest anchors.

    The first round prefers anchors in the order of the meaning's vertices. Each later round
    prefers anchors that make short arcs. All prefer a word of the label, as "oldest" is of
    `oldest_one`.
    """
    pairs = [problem.pair for problem in problems]
    rows = [row for row, problem in enumerate(problems) if problem.vertices and problem.places]
    unsettled = [problems[row] for row in rows]
    if not unsettled:
        return pairs
    bonuses = [_NAME_BONUS * _is_named(problem) for problem in unsettled]
    priors = [1e-6 * np.outer(problem.vertices, problem.places) for problem in unsettled]
    for _ in range(_ROUNDS):
        priors = [prior + bonus for prior, bonus in zip(priors, bonuses, strict=True)]
        for row, odds in zip(rows, _odds(unsettled, priors), strict=True):
            pairs[row] = _assigned(problems[row], odds)
        priors = [_nearness(problems[row], pairs[row].graph) for row in rows]
    return pairs


def _odds(problems: Sequence[Problem], priors: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Returns log p(word | label) / p(word | no label) for each open vertex and word, by EM.

    The posterior over one-to-one anchorings is that of belief propagation (Williams and Lau 2014).
    """
    labels: dict[str, int] = collections.defaultdict(lambda: len(labels))
    words: dict[str, int] = collections.defaultdict(lambda: len(words))
    row_labels: list[int] = []
    column_words: list[int] = []
    cells = []
    for (spoken, graph), vertices, places in problems:
        columns = range(len(column_words), len(column_words) + len(places))
        cells += [(len(row_labels) + r, c) for r in range(len(vertices)) for c in columns]
        row_labels += [labels[graph.vertices[number].label] for number in vertices]
        column_words += [words[spoken[place]] for place in places]
    row, column = np.array(cells, int).reshape(-1, 2).T
    label, word = np.array(row_labels, int)[row], np.array(column_words, int)[column]
    _, entry = np.unique(label * len(words) + word, return_inverse=True)

    def total(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(groups, values)[groups]

    odds = prior = np.exp(np.concatenate(priors, axis=None))
    frequency = np.bincount(column_words)[word]
    for _ in range(_EM_ROUNDS):
        vacancy = np.ones(len(row))
        for _ in range(_MESSAGE_ROUNDS):
            offers = odds * vacancy
            claims = odds / (_SILENCE + total(row, offers) - offers)
            vacancy = 1 / (1 + total(column, claims) - claims)
        posterior = odds * vacancy / (_SILENCE + total(row, odds * vacancy))
        unclaimed = (frequency - total(word, posterior)).clip(0) + 1
        unclaimed /= max(len(column_words) - posterior.sum(), 0) + 1
        odds = prior * (total(entry, posterior) / (total(label, posterior) + 1) / unclaimed + 1e-9)
    shapes = [(len(problem.vertices), len(problem.places)) for problem in problems]
    parts = np.split(np.log(odds), np.cumsum(np.prod(shapes, axis=1))[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]


def _assigned(problem: Problem, odds: np.ndarray) -> Anchored:
    """Returns the pair with the best one-to-one anchoring, in which a vertex may get no word."""
    from scipy import optimize  # Slow to import, and `predict` does without it.

    pair, vertices, free = problem
    places = [vertex.word for vertex in pair.graph.vertices]
    scores = np.hstack([odds, np.full((len(vertices), len(vertices)), np.log(_SILENCE))])
    for row, column in zip(*optimize.linear_sum_assignment(scores, maximize=True), strict=True):
        places[vertices[row]] = free[column] if column < len(free) else None
    return _placed(pair, places)


def _is_named(problem: Problem) -> np.ndarray:
    """Returns for each open vertex and word whether the word is part of the label."""
    (words, graph), vertices, places = problem
    labels = [graph.vertices[number].label for number in vertices]
    stems = [cues.key(words[place]) for place in places]
    return np.array([[stem in _stems(label) for stem in stems] for label in labels])


@functools.lru_cache(1 << 14)
def _stems(label: str) -> frozenset[str]:
    return frozenset(map(cues.key, text.name_words(label)))


def _nearness(problem: Problem, graph: Graph) -> np.ndarray:
    """Returns a log-prior for each open vertex and word, by how long its arcs would be."""
    neighbours = collections.defaultdict(list)
    for head, _, dependent in graph.arcs:
        for one, other in ((head, dependent), (dependent, head)):
            if (place := graph.vertices[other].word) is not None:
                neighbours[one].append(place)
    gaps = (np.subtract.outer(neighbours[number], problem.places) for number in problem.vertices)
    lengths = np.array([np.abs(vertex_gaps).sum(axis=0) for vertex_gaps in gaps])
    return _STRETCH * (lengths.min(axis=1, keepdims=True) - lengths)


def _placed(pair: Anchored, places: Sequence[int | None]) -> Anchored:
    vertices = tuple(map(Vertex, (vertex.label for vertex in pair.graph.vertices), places))
    return Anchored(pair.words, Graph(vertices, pair.graph.arcs))
