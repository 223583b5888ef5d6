"""Searches and sums over paths: the sets of an utterance's mentions in which none overlap.

A path's score is the sum of its mentions' scores, and its probability is proportional to
exp(score). That is a semi-Markov conditional random field in which plain words score 0.
"""

import heapq
import math
from collections.abc import Callable, Collection
from typing import NamedTuple

from data_pipeline.text import Extent

_ALIGNMENT_BEAM = 6


class Constant(NamedTuple):
    """An entity: its type, and its token in a meaning."""

    kind: str
    token: str


class NameMention(NamedTuple):
    """A span that may stand for a constant, with the lexicons or rule forms that say so."""

    span: Extent
    constant: Constant
    sources: tuple[str, ...]


class Path(NamedTuple):
    """A score, and the mentions that earn it from left to right."""

    score: float
    mentions: tuple[NameMention, ...]


Scores = dict[NameMention, float]


def log_add(a: float, b: float) -> float:
    """Returns log(exp(a) + exp(b))."""
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


def _by_end(scores: Scores) -> list[list[NameMention]]:
    ends: list[list[NameMention]] = [[] for _ in range(max((m.span[1] for m in scores), default=0))]
    for mention in scores:
        ends[mention.span[1] - 1].append(mention)
    return ends


def best_paths(
    scores: Scores, beam: int, rank: Callable[[Path], tuple[float, ...]] = lambda path: path[:1]
) -> list[Path]:
    """Returns up to `beam` paths, best first."""
    paths = [[Path(0.0, ())]]
    for mentions in _by_end(scores):
        longer = [
            Path(path.score + scores[mention], (*path.mentions, mention))
            for mention in mentions
            for path in paths[mention.span[0]]
        ]
        paths.append(heapq.nlargest(beam, paths[-1] + longer, key=rank) if longer else paths[-1])
    return paths[-1]


def align(scores: Scores, gold: Collection[Constant]) -> tuple[NameMention, ...]:
    """Returns the best of the paths that supply the most gold constants and no other."""
    allowed = {mention: score for mention, score in scores.items() if mention.constant in gold}
    return best_paths(
        allowed, _ALIGNMENT_BEAM, lambda p: (len({m.constant for m in p.mentions}), p.score)
    )[0].mentions


def _forward(scores: Scores) -> list[float]:
    totals = [0.0]
    for mentions in _by_end(scores):
        total = totals[-1]
        for mention in mentions:
            total = log_add(total, totals[mention.span[0]] + scores[mention])
        totals.append(total)
    return totals


def log_partition(scores: Scores) -> float:
    """Returns the log of the sum of exp(score) over all paths."""
    return _forward(scores)[-1]


def marginals(scores: Scores) -> Scores:
    """Returns the probability that each mention is on the path."""
    forward = _forward(scores)
    visits = [0.0] * (len(forward) - 1) + [1.0]  # The probability of a boundary at each position.
    probabilities = {}
    for end, mentions in reversed(list(enumerate(_by_end(scores), start=1))):
        visits[end - 1] += visits[end] * math.exp(forward[end - 1] - forward[end])
        for mention in mentions:
            start = mention.span[0]
            share = math.exp(forward[start] + scores[mention] - forward[end])
            probabilities[mention] = visits[end] * share
            visits[start] += probabilities[mention]
    return probabilities
