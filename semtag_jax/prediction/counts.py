"""A linear model of how often a meaning has each token, and each pair of adjacent tokens.

Every word adds its own share to each count, whatever the other words are. So unlike the parser, it
cannot learn whole templates by heart, and it notices a clause that no word asked for.
"""

import collections
import dataclasses
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np

from data_pipeline.batches import Instance

if TYPE_CHECKING:
    from scipy import sparse

_ALWAYS = ""  # A word that every utterance has once, for the intercept.
_RIDGE = 0.3
_SMALLEST_SHARE = 0.03
# The regression is dense, so it takes only this many of the commonest words, and of grams.
_MOST_COLUMNS = 4000


@dataclasses.dataclass(frozen=True)
class CountModel:
    """`shares[word][gram]` is what a word adds to the count of a token, or of a pair of them."""

    shares: Mapping[str, Mapping[str, float]]

    @classmethod
    def learn(cls, instances: Sequence[Instance]) -> Self:
        """Fits the shares by ridge regression, and keeps those that matter."""
        words, x = _count_matrix([(_ALWAYS, *instance.words) for instance in instances])
        grams, y = _count_matrix([_grams(instance.tokens) for instance in instances])
        solution = np.linalg.solve(x.T @ x + _RIDGE * np.eye(len(words)), (x.T @ y).toarray())
        shares: dict[str, dict[str, float]] = {word: {} for word in words}
        for row, column in np.argwhere(abs(solution) >= _SMALLEST_SHARE):
            shares[words[row]][grams[column]] = round(float(solution[row, column]), 2)
        return cls(shares)

    def expected(self, words: Iterable[str]) -> dict[str, float]:
        """Returns the counts that an utterance leads one to expect. The others are 0."""
        totals: dict[str, float] = collections.defaultdict(float)
        for word in (_ALWAYS, *words):
            for gram, share in self.shares.get(word, {}).items():
                totals[gram] += share
        return {gram: total for gram, total in totals.items() if total > 0}


def misfit(expected: Mapping[str, float], tokens: Sequence[str]) -> float:
    """Returns Σ_g |the count of g in `tokens` − its expected count|."""
    grams = _grams(tokens)
    met = (min(n, expected.get(gram, 0)) for gram, n in collections.Counter(grams).items())
    return len(grams) + sum(expected.values()) - 2 * sum(met)  # |a − b| = a + b − 2 min(a, b)


def _grams(tokens: Sequence[str]) -> list[str]:
    return [*tokens, *map(" ".join, itertools.pairwise(("", *tokens, "")))]


def _count_matrix(rows: Sequence[Sequence[str]]) -> tuple[list[str], "sparse.csr_array"]:
    """Returns the commonest items, and how often each row has each of them."""
    from scipy import sparse  # Slow to import, and `predict` does without it.

    commonest = collections.Counter(itertools.chain.from_iterable(rows)).most_common(_MOST_COLUMNS)
    columns = {item: column for column, (item, _) in enumerate(commonest)}
    cells = [(i, columns[item]) for i, row in enumerate(rows) for item in row if item in columns]
    shape = len(rows), len(columns)
    return list(columns), sparse.csr_array((np.ones(len(cells)), np.transpose(cells)), shape=shape)
