"""How like each word of a question is to each name in a schema, by spelling and by meaning."""

import dataclasses
import functools
from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Float

from data_pipeline import text
from data_pipeline.values import cues, requests, spelling
from semtag_jax.encoders.sentences import Encoding, SentenceEncoder

# The measures, in order: by stems, by the words alone, and by the word in its sentence.
MEASURES = 3
# Every word of a sentence carries much of the sentence's meaning. This share is taken out.
_SHARE_OF_SENTENCE = 0.5


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scales the last axis to length 1, unless it is all zeros."""
    return vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-18)[..., None]


@dataclasses.dataclass(frozen=True, eq=False)
class Likeness:
    """Compares words with names such as `warm_white`, or with descriptions.

    Without an encoder, only the stems are compared, and the other measures are 0.

    >>> Likeness(["warm_white", "red"]).of(["warm", "whites"])[..., 0].tolist()
    [[1.0, 0.0], [1.0, 0.0]]
    """

    names: Sequence[str]
    encoder: SentenceEncoder | None = None

    def of(
        self, words: Sequence[str], encoding: Encoding | None = None
    ) -> Float[np.ndarray, "n names measures"]:
        """By stems, a word of a name scores the share of that name which the question has."""
        likeness = np.zeros((len(words), len(self.names), MEASURES), np.float32)
        stems = list(map(self._stem, words))
        for position, stem in enumerate(stems):
            for name in self._names_by_stem.get(stem, ()):
                parts = self._stems[name]
                likeness[position, name, 0] = len(parts.intersection(stems)) / len(parts)
        if self.encoder and encoding and self.names:
            likeness[..., 1] = [self._out_of_context(word) for word in words]
            in_context = encoding.words[-1] - _SHARE_OF_SENTENCE * encoding.sentence[-1]
            likeness[..., 2] = (unit(in_context) @ self._name_vectors.T).clip(0)
        return likeness

    @functools.cached_property
    def _stem(self) -> Callable[[str], str]:
        """Gives a word's stem, or that of a name's word which it misspells."""
        listed = sorted({word for words in self._words for word in words if word})

        @functools.lru_cache(1 << 14)
        def stem(word: str) -> str:
            if not word or cues.key(word) in self._names_by_stem:
                return cues.key(word)
            meant = (other for other in listed if spelling.is_typo(word, other, is_alone=True))
            return cues.key(next(meant, word))

        return stem

    @functools.cached_property
    def _words(self) -> list[list[str]]:
        """The words of each name that carry its meaning. A name such as `on` keeps all it has."""
        names = (text.name_words(name) or [name] for name in self.names)
        return [[w for w in words if w not in requests.FUNCTION_WORDS] or words for words in names]

    @functools.cached_property
    def _stems(self) -> list[set[str]]:
        return [set(map(cues.key, words)) for words in self._words]

    @functools.cached_property
    def _names_by_stem(self) -> dict[str, list[int]]:
        names: dict[str, list[int]] = {}
        for name, stems in enumerate(self._stems):
            for stem in stems:
                names.setdefault(stem, []).append(name)
        return names

    @functools.cached_property
    def _name_vectors(self) -> Float[np.ndarray, "names d"]:
        assert self.encoder
        encodings = self.encoder.encode([text.name_words(name) or ["?"] for name in self.names])
        return unit(np.stack([encoding.sentence[-1] for encoding in encodings]))

    @functools.cached_property
    def _out_of_context(self) -> Callable[[str], Float[np.ndarray, " names"]]:
        """Gives a word's largest cosine with any word of each name."""
        assert self.encoder
        embed = self.encoder.embedding
        vectors = unit(np.stack([embed(word) for words in self._words for word in words]))
        starts = np.cumsum([0, *map(len, self._words[:-1])])

        @functools.lru_cache(1 << 14)
        def cosines(word: str) -> np.ndarray:
            return np.maximum.reduceat(vectors @ unit(embed(word)), starts).clip(0)

        return cosines
