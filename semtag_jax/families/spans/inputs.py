"""What the model reads besides the words' own embeddings, so that few examples go a long way.

These inputs are the same for every tool: which words are a date or a number, how like each name
of the schema they are, and what a frozen encoder makes of them.
"""

import dataclasses
import functools
import typing
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from data_pipeline.batches import Arrays
from data_pipeline.values import forms as value_forms
from semtag_jax.encoders.likeness import MEASURES, Likeness, unit
from semtag_jax.encoders.sentences import Encoding, SentenceEncoder
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.parts import Request

KINDS: tuple[str, ...] = typing.get_args(value_forms.Kind)
# A word keeps its likeness to only so many names, so that a row stays small in any catalogue.
_MOST_NAMES = 24
# The encoder's states of so many requests are held at once.
_CHUNK = 128
# Some features of an encoder are all but constant, and must not be blown up.
_LEAST_DEVIATION = 0.05


@dataclasses.dataclass(frozen=True)
class Scaling:
    """Centres an encoder's vectors on the training utterances, and evens out their features."""

    word_means: tuple[float, ...]
    word_deviations: tuple[float, ...]
    sentence_means: tuple[float, ...]

    @classmethod
    def learn(cls, encodings: Sequence[Encoding]) -> Self:
        words = np.concatenate([_word_vectors(encoding) for encoding in encodings])
        sentences = np.mean([_sentence_vectors(encoding) for encoding in encodings], axis=0)
        arrays = words.mean(axis=0), words.std(axis=0).clip(_LEAST_DEVIATION), sentences.ravel()
        return cls(*(tuple(array.astype(float).round(4).tolist()) for array in arrays))

    def applied(self, encoding: Encoding) -> Arrays:
        means, deviations, sentence_means = self._arrays
        sentences = _sentence_vectors(encoding)
        centred = sentences - sentence_means.reshape(sentences.shape)
        return {
            "vectors": ((_word_vectors(encoding) - means) / deviations).astype(np.float16),
            "summary": unit(centred).reshape(1, -1).astype(np.float16),
            "sentence": encoding.sentence[-1:].astype(np.float16),
        }

    @functools.cached_property
    def _arrays(self) -> list[np.ndarray]:
        return [np.array(values, np.float32) for values in dataclasses.astuple(self)]


@dataclasses.dataclass(frozen=True, eq=False)
class SharedInputs:
    """Makes those arrays. Without an encoder and its `scaling`, only stems are compared."""

    catalogue: Catalogue
    encoder: SentenceEncoder | None = None
    scaling: Scaling | None = None

    def rows(self, requests: Iterable[Request]) -> list[Arrays]:
        """Returns these arrays for each request.

        mentions: [n, kinds, 3], whether a mention of a kind starts at, covers and ends at a word.
        like_names: [n, k], the numbers of the names that each word is most like, from 1.
        likeness: [n, k, measures], how like those it is.
        vectors: [n, 2d], each word in two of the encoder's lower layers, which tell words apart.
        summary: [1, 2d], the sentence in its middle and top layers, which tell labels apart.
        sentence: [1, d], the encoder's own vector of the sentence, for `Topics`.
        """
        requests, rows = list(requests), []
        for chunk in (requests[at : at + _CHUNK] for at in range(0, len(requests), _CHUNK)):
            sentences = [request.words for request in chunk]
            encodings = self.encoder.encode(sentences) if self.encoder else [None] * len(chunk)
            for request, words, encoding in zip(chunk, sentences, encodings, strict=True):
                row = {"mentions": self._mentions(request), **self._most_alike(words, encoding)}
                rows.append(
                    row | self.scaling.applied(encoding) if self.scaling and encoding else row
                )
        return rows

    @functools.cached_property
    def _likeness(self) -> Likeness:
        return Likeness(list(self.catalogue.names), self.encoder)

    def _mentions(self, request: Request) -> np.ndarray:
        flags = np.zeros((len(request.pieces), len(KINDS), 3), bool)
        for (start, end), kind, _ in self.catalogue.utterance(*request).mentions:
            of_kind = flags[:, KINDS.index(kind)]
            of_kind[start, 0] = of_kind[start:end, 1] = of_kind[end - 1, 2] = True
        return flags

    def _most_alike(self, words: Sequence[str], encoding: Encoding | None) -> Arrays:
        likeness = np.zeros((len(words), 1 + len(self.catalogue.names), MEASURES), np.float32)
        likeness[:, 1:] = self._likeness.of(words, encoding)
        totals = likeness @ np.ones(MEASURES, np.float32)
        names = (-totals).argsort(axis=1, kind="stable")[:, :_MOST_NAMES]
        kept = likeness[np.arange(len(words))[:, None], names]
        return {"like_names": names.astype(np.int32), "likeness": kept.astype(np.float16)}


def _word_vectors(encoding: Encoding) -> np.ndarray:
    top = len(encoding.words) - 1
    return np.concatenate([encoding.words[top // 3], encoding.words[2 * top // 3]], axis=-1)


def _sentence_vectors(encoding: Encoding) -> np.ndarray:
    top = len(encoding.sentence) - 1
    return encoding.sentence[[top // 2, top]]
