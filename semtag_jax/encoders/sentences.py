"""Reads sentences with a frozen encoder, in NumPy, so that nothing needs compiling."""

import collections
import dataclasses
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from semtag_jax.encoders.encoder import Pretrained, encodable

# A batch of about so many subwords fills the matrix products, and still fits the CPU's cache.
_SUBWORDS_IN_A_BATCH = 384


class Encoding(NamedTuple):
    """A sentence at each depth of an encoder, from its embeddings to its top layer.

    Attributes:
        words: The mean of each word's subwords. A word past the encoder's last position has zeros.
        sentence: The mean of all subwords, which at the top is a sentence encoder's own output.
    """

    words: Float[np.ndarray, "depths n d"]
    sentence: Float[np.ndarray, "depths d"]


@dataclasses.dataclass(frozen=True, eq=False)
class SentenceEncoder:
    """Gives what `Pretrained.through` does, for every layer and by word."""

    pretrained: Pretrained

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Encoding]:
        """Sentences with the same number of subwords share a batch, so nothing is padded."""
        rows = [self.pretrained.embed(words) for words in sentences]
        by_length = collections.defaultdict(list)
        for index, row in enumerate(rows):
            by_length[len(row["owners"])].append(index)
        encodings = {}
        for length, indices in by_length.items():
            size = max(_SUBWORDS_IN_A_BATCH // length, 1)
            for batch in (indices[start : start + size] for start in range(0, len(indices), size)):
                depths = self._depths(np.stack([rows[index]["states"] for index in batch]))
                for index, states in zip(batch, depths, strict=True):
                    belongs = rows[index]["owners"] == 1 + np.arange(len(sentences[index]))[:, None]
                    shares = belongs / belongs.sum(axis=1, keepdims=True).clip(1)
                    encodings[index] = Encoding(shares.astype(np.float32) @ states, states.mean(1))
        return [encodings[index] for index in range(len(rows))]

    def embedding(self, word: str) -> Float[np.ndarray, " d"]:
        """Returns a word's vector out of context: the mean of its subwords' embeddings."""
        ids = self.pretrained.tokenizer.encode(encodable(word), add_special_tokens=False).ids
        return self.pretrained.subwords[ids].sum(axis=0) / max(len(ids), 1)

    def knows(self, word: str) -> bool:
        """Returns whether a word is one whole subword, as the common words of a language are."""
        return len(self.pretrained.tokenizer.encode(encodable(word), add_special_tokens=False)) == 1

    def _depths(self, x: Float[np.ndarray, "b s d"]) -> Float[np.ndarray, "b depths s d"]:
        states = [x]
        for params in self.pretrained.layers:
            states.append(self._layer(params, states[-1]))
        return np.stack(states, axis=1)

    def _layer(self, params: Any, x: Float[np.ndarray, "b s d"]) -> Float[np.ndarray, "b s d"]:
        """Does `layers.Layer`, but with the tanh form of GELU, as NumPy has no error function."""
        layer, (batch, length, size) = self.pretrained.layer, x.shape
        x = x.reshape(-1, size)
        queries, keys, values = (
            _dense(params[name], x).reshape(batch, length, layer.heads, -1).swapaxes(1, 2)
            for name in ("query", "key", "value")
        )
        logits = queries @ keys.swapaxes(2, 3) / math.sqrt(size // layer.heads)
        weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
        context = (weights @ values / weights.sum(axis=-1, keepdims=True)).swapaxes(1, 2)
        x = x + _dense(params["output"], context.reshape(-1, size))
        x = _normalized(params["attention_norm"], x, layer.epsilon)
        x = x + _dense(params["contract"], _gelu(_dense(params["expand"], x)))
        return _normalized(params["output_norm"], x, layer.epsilon).reshape(batch, length, size)


def _dense(params: Any, x: np.ndarray) -> np.ndarray:
    y = x @ params["kernel"]
    y += params["bias"]
    return y


def _gelu(x: np.ndarray) -> np.ndarray:
    """Returns x (1 + tanh(√(2/π) (x + 0.044715 x³))) / 2, with one temporary array."""
    y = x * x
    y *= 0.044715 * math.sqrt(2 / math.pi)
    y += math.sqrt(2 / math.pi)
    y *= x
    np.tanh(y, out=y)
    y += 1
    y *= x
    y *= 0.5
    return y


def _normalized(params: Any, x: np.ndarray, epsilon: float) -> np.ndarray:
    x = x - x.mean(axis=-1, keepdims=True)
    x /= np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + epsilon)
    return x * params["scale"] + params["bias"]
