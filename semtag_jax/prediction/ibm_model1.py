"""How well a meaning accounts for a question's words: IBM Model 1 (Brown et al. 1993).

Each word is said by one of the meaning's l symbols or by null: p(w | y) = Σ_s t(w | s) / (l + 1).
"""

import collections
import dataclasses
import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np

from data_pipeline.batches import Instance
from data_pipeline.sampling import evenly_spaced

_NULL = ""  # The symbol that every meaning has.
_RARE = ""  # Any word that training has once or never.
_MOST_PAIRS = 20_000
_ROUNDS = 5
_SMALLEST_COUNT = 0.02
_NOISE = 0.1  # The chance that a word has nothing to do with the meaning.
_RARE_ELSEWHERE = 0.5  # The share of rare words in a question on some other topic.


@dataclasses.dataclass(frozen=True)
class IbmModel1:
    """`counts[symbol][word]` is how often the symbol is expected to have said the word."""

    counts: Mapping[str, Mapping[str, float]]

    @classmethod
    def learn(cls, instances: Sequence[Instance]) -> Self:
        """Fits t(w | s) by EM."""
        instances = evenly_spaced(instances, _MOST_PAIRS)
        frequency = collections.Counter(word for pair in instances for word in pair.words)
        occurrences = [(_RARE, [_NULL])]  # So that no word is impossible.
        for pair in instances:
            symbols = [_NULL, *(symbol for symbol in pair.symbols if symbol in pair.tokens)]
            occurrences += [
                (word if frequency[word] > 1 else _RARE, symbols) for word in pair.words
            ]
        cells: dict[tuple[str, str], int] = {}
        cell = np.array(
            [cells.setdefault((s, w), len(cells)) for w, sources in occurrences for s in sources]
        )
        place = np.repeat(np.arange(len(occurrences)), [len(sources) for _, sources in occurrences])
        _, symbol = np.unique([s for s, _ in cells], return_inverse=True)
        t = np.ones(len(cells))
        for _ in range(_ROUNDS):
            expected = np.bincount(cell, t[cell] / np.bincount(place, t[cell])[place])
            t = expected / np.bincount(symbol, expected)[symbol]
        counts: dict[str, dict[str, float]] = collections.defaultdict(dict)
        for (s, w), count in zip(cells, expected.tolist(), strict=True):
            if count >= _SMALLEST_COUNT:
                counts[s][w] = round(count, 2)
        return cls(dict(counts))

    def log_odds(self, words: Iterable[str], tokens: Iterable[str]) -> list[float]:
        """Returns log p(w | y) / p(w | another topic) for each word."""
        symbols, odds = [_NULL, *self._symbols(tokens)], []
        rows = [(self.counts[symbol], self._sizes[symbol] * len(symbols)) for symbol in symbols]
        for word in words:
            word = word if word in self._words else _RARE
            share = self._words[word] / self._total
            likelihood = sum([counts.get(word, 0) / size for counts, size in rows])
            elsewhere = _RARE_ELSEWHERE if word == _RARE else (1 - _RARE_ELSEWHERE) * share
            odds.append(math.log(((1 - _NOISE) * likelihood + _NOISE * share) / elsewhere))
        return odds

    def support(self, words: Iterable[str], tokens: Iterable[str]) -> float:
        """Returns min_s log Σ_w p(s | w), which is low if no word speaks for one of the symbols."""
        known = [(word, self._words[word]) for word in words if word in self._words]
        shares = (
            sum([counts.get(word, 0) / total for word, total in known])
            for counts in map(self.counts.__getitem__, self._symbols(tokens))
        )
        return math.log(min([1, *shares]) + _SMALLEST_COUNT)

    def _symbols(self, tokens: Iterable[str]) -> list[str]:
        return [token for token in dict.fromkeys(tokens) if token and token in self.counts]

    @functools.cached_property
    def _sizes(self) -> dict[str, float]:
        return {symbol: sum(row.values()) for symbol, row in self.counts.items()}

    @functools.cached_property
    def _total(self) -> float:
        return sum(self._sizes.values())

    @functools.cached_property
    def _words(self) -> dict[str, float]:
        totals: dict[str, float] = collections.defaultdict(float)
        for row in self.counts.values():
            for word, count in row.items():
                totals[word] += count
        return dict(totals)
