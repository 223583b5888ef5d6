"""How alike two words are, by a frozen encoder that reads each word alone."""

import threading
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from semtag_jax.encoders.sentences import SentenceEncoder

_MOST_WORDS_KEPT = 20_000


class WordCosines:
    """Keeps each word's vector, so that a question pays only for its new words."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        self._encoder = encoder
        self._vectors: dict[str, np.ndarray] = {}
        self._lock = threading.Lock()

    def learn(self, words: Sequence[str]) -> None:
        """Encodes in one batch those of some words that are new."""
        with self._lock:
            self._add(words)

    def vectors(self, words: Sequence[str]) -> Float[np.ndarray, "n d"]:
        """Returns a vector of length 1 for each of one or more words."""
        with self._lock:
            self._add(words)
            return np.stack([self._vectors[word] for word in words])

    def between(self, left: Sequence[str], right: Sequence[str]) -> Float[np.ndarray, "n m"]:
        return self.vectors(left) @ self.vectors(right).T

    def _add(self, words: Sequence[str]) -> None:
        if len(self._vectors) > _MOST_WORDS_KEPT:
            self._vectors.clear()
        if new := sorted({word for word in words if word not in self._vectors}):
            for word, encoding in zip(new, self._encoder.encode([[w] for w in new]), strict=True):
                vector = encoding.sentence[-1]
                self._vectors[word] = vector / np.linalg.norm(vector)
