"""The spans that a frame probably has: forward and backward through its semi-Markov CRF."""

import heapq
import math

import numpy as np
from jaxtyping import Float

# A label or a span that is less likely than this is not looked into.
_LEAST_MARGINAL = 0.005
LEAST = math.log(_LEAST_MARGINAL)
# A span's marginal is at most exp(score), since any set of spans is still one without it. Most
# spans score below this, and are left out of the sums.
_NEGLIGIBLE = math.log(1e-4)
_MOST_SPANS = 200

# Its start, its end, the number of its slot, and its score.
ScoredSpan = tuple[int, int, int, float]


def span_scores(scores: Float[np.ndarray, "n 3 slots"]) -> Float[np.ndarray, "first last slots"]:
    """Returns the score of each span, by its first and its last word."""
    start, inside, end = scores.swapaxes(0, 1)
    running = inside.cumsum(axis=0, dtype=float)
    return (start + inside - running)[:, None] + (end + running)


def likely_spans(
    scores: Float[np.ndarray, "first last slots"],
) -> tuple[list[ScoredSpan], list[float]]:
    """Returns the spans with large marginals, from left to right.

    The second result has, for each position, `loss.log_partition` of the words from there on.
    """
    n, _, slots = scores.shape
    is_span = np.arange(n)[:, None, None] <= np.arange(n)[:, None]
    kept = np.flatnonzero((scores > _NEGLIGIBLE) & is_span)
    starting_at: list[list[tuple[int, int, float]]] = [[] for _ in range(n)]
    for index, score in zip(kept.tolist(), scores.take(kept).tolist(), strict=True):
        extent, slot = divmod(index, slots)
        starting_at[extent // n].append((extent % n + 1, slot, score))

    after = [0.0] * (n + 1)
    for start in reversed(range(n)):
        total = after[start + 1]
        for end, _, score in starting_at[start]:
            total = log_add(total, score + after[end])
        after[start] = total

    # The probability that no span runs across each position, so far as spans have been visited.
    reached, marginals = [1.0] + [0.0] * n, {}
    for start in range(n):
        reached[start + 1] += reached[start] * math.exp(after[start + 1] - after[start])
        for end, slot, score in starting_at[start]:
            marginal = reached[start] * math.exp(score + after[end] - after[start])
            reached[end] += marginal
            if marginal > _LEAST_MARGINAL:
                marginals[start, end, slot, score] = marginal
    if len(marginals) > _MOST_SPANS:
        return sorted(heapq.nlargest(_MOST_SPANS, marginals, marginals.__getitem__)), after
    return list(marginals), after


def log_add(a: float, b: float) -> float:
    """Returns log(exp(a) + exp(b)). For two numbers, NumPy's takes several times as long."""
    return a + math.log1p(math.exp(b - a)) if a > b else b + math.log1p(math.exp(a - b))
