"""Which words stand for which symbols in the training pairs, by the paper's EM.

Each symbol of a pair is aligned with one word, or with none (Eq. 10–11). A symbol that some word
names is linked to that word, as the paper links entities. So "revenue" is left for `total`.
"""

import collections
import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Bool, Float

_ITERATIONS = 6
# A symbol may have no word. This stands for that, beside each word's p(symbol | word).
_NULL = 0.02


class PairToAlign(NamedTuple):
    """A pair as EM sees it.

    Attributes:
        keys: The key of each word.
        symbols: The symbols of its clauses.
        prior: How readily each word stands for each symbol.
        is_linked: Whether a symbol needs no word, as some word names it or a value implies it.
    """

    keys: Sequence[str]
    symbols: Sequence[str]
    prior: Float[np.ndarray, "n l"]
    is_linked: Bool[np.ndarray, " l"]


@dataclasses.dataclass(frozen=True)
class WordLexicon:
    """Counts over some pairs.

    Attributes:
        counts: The pairs that have each word.
        aligned: The expected number of them in which it stands for each symbol.
        together: The number of them that have each symbol at all.
    """

    counts: Mapping[str, int] = dataclasses.field(default_factory=dict)
    aligned: Mapping[str, Mapping[str, float]] = dataclasses.field(default_factory=dict)
    together: Mapping[str, Mapping[str, float]] = dataclasses.field(default_factory=dict)

    @classmethod
    def total(cls, lexicons: Iterable["WordLexicon"]) -> Self:
        counts = collections.Counter[str]()
        aligned: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        together: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        for lexicon in lexicons:
            counts.update(lexicon.counts)
            for key in lexicon.counts:
                aligned[key].update(lexicon.aligned[key])
                together[key].update(lexicon.together[key])
        return cls(
            dict(counts), *({k: dict(v) for k, v in table.items()} for table in (aligned, together))
        )

    def shares(self, key: str, without: "WordLexicon") -> dict[str, tuple[float, float]]:
        """Returns how often a word stands for each symbol, and how often it only comes with it.

        A training pair is scored `without` its own counts, as a new question will be.
        """
        count = self.counts.get(key, 0) - without.counts.get(key, 0) + 1
        aligned, together = self.aligned.get(key, {}), self.together.get(key, {})
        own_aligned, own_together = without.aligned.get(key, {}), without.together.get(key, {})
        return {
            symbol: (
                (aligned.get(symbol, 0) - own_aligned.get(symbol, 0)) / count,
                (times - own_together.get(symbol, 0)) / count,
            )
            for symbol, times in together.items()
        }


def align(pairs: Sequence[PairToAlign]) -> list[WordLexicon]:
    """Returns the counts of each pair, after EM over all of them."""
    likelihoods = [np.full(pair.prior.shape, 0.2) for pair in pairs]
    for _ in range(_ITERATIONS):
        lexicons = list(map(_expected_counts, pairs, likelihoods))
        total = WordLexicon.total(lexicons)
        for pair, likelihood in zip(pairs, likelihoods, strict=True):
            for at, key in enumerate(pair.keys):
                counts = [total.aligned[key].get(symbol, 0) for symbol in pair.symbols]
                likelihood[at] = np.divide(counts, total.counts[key] + 1)
    return lexicons


def _expected_counts(pair: PairToAlign, likelihood: Float[np.ndarray, "n l"]) -> WordLexicon:
    joint = pair.prior * likelihood * ~pair.is_linked
    posterior = joint / (joint.sum(axis=0) + _NULL)
    aligned: dict[str, dict[str, float]] = {key: {} for key in pair.keys}
    for at, place in zip(*np.nonzero(posterior > 1e-3), strict=True):
        counts, symbol = aligned[pair.keys[at]], pair.symbols[place]
        counts[symbol] = counts.get(symbol, 0) + float(posterior[at, place])
    together = dict.fromkeys(pair.keys, dict.fromkeys(pair.symbols, 1.0))
    return WordLexicon(dict.fromkeys(pair.keys, 1), aligned, together)
