"""The Transformer encoder and decoder (Vaswani et al. 2017), normalised before each sublayer."""

from collections.abc import Sequence
from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from semtag_jax.families.seq2seq.model import EncodedWords
from semtag_jax.layers.blocks import Dense, Dropout, Lookup, Projection


class _KeysValues(NamedTuple):
    keys: Float[Array, "b heads n d"]
    values: Float[Array, "b heads n d"]


class _Memory(NamedTuple):
    layers: list[_KeysValues]
    mask: Bool[Array, "b n"]


def _sinusoids(positions: Int[Array, " t"], size: int) -> Float[Array, "t size"]:
    angles = positions[:, None] * 10_000 ** -(jnp.arange(0, size, 2) / size)
    return jnp.concatenate([jnp.sin(angles), jnp.cos(angles)], axis=-1)


class _Attention(nn.Module):
    """Multi-head attention whose keys and values are computed apart, so that they can be kept."""

    size: int
    heads: int

    def setup(self) -> None:
        self.query, self.key, self.value, self.output = (Dense(self.size) for _ in range(4))

    def keys_values(self, x: Float[Array, "b n size"]) -> _KeysValues:
        return _KeysValues(self._split(self.key(x)), self._split(self.value(x)))

    def __call__(
        self, x: Float[Array, "b m size"], source: _KeysValues, mask: Bool[Array, "*#bhm n"]
    ) -> tuple[Float[Array, "b m size"], Float[Array, "b heads m n"]]:
        queries = self._split(self.query(x)) * (self.size // self.heads) ** -0.5
        weights = nn.softmax(jnp.where(mask, queries @ source.keys.mT, -1e9))
        self.sow("intermediates", "weights", weights)
        return self.output((weights @ source.values).swapaxes(1, 2).reshape(x.shape)), weights

    def _split(self, x: Array) -> Array:
        return x.reshape(*x.shape[:2], self.heads, -1).swapaxes(1, 2)


class _Layer(nn.Module):
    """The sublayers. Each adds to its input."""

    size: int
    heads: int
    feedforward_size: int
    dropout: float
    each_position: bool

    def setup(self) -> None:
        self.self_norm, self.source_norm, self.feedforward_norm = (nn.LayerNorm() for _ in range(3))
        self.self_attention = _Attention(self.size, self.heads)
        self.source_attention = _Attention(self.size, self.heads)
        self.expand, self.contract = Dense(self.feedforward_size), Dense(self.size)
        self.drop = Dropout(self.dropout, self.each_position)

    def attend_to_self(
        self, x: Array, mask: Array, cache: _KeysValues | None = None, position: Array | int = 0
    ) -> tuple[Array, _KeysValues]:
        """With a cache, `x` is the one step at `position`, and the cache holds those before it."""
        normed = self.self_norm(x)
        source = self.self_attention.keys_values(normed)
        if cache is not None:
            source = _KeysValues(
                cache.keys.at[:, :, position].set(source.keys[:, :, 0]),
                cache.values.at[:, :, position].set(source.values[:, :, 0]),
            )
        return self._add(x, self.self_attention(normed, source, mask)[0]), source

    def attend_to_source(self, x: Array, source: _KeysValues, mask: Array) -> tuple[Array, Array]:
        update, weights = self.source_attention(self.source_norm(x), source, mask[:, None, None])
        return self._add(x, update), weights

    def feed_forward(self, x: Array) -> Array:
        return self._add(x, self.contract(nn.relu(self.expand(self.feedforward_norm(x)))))

    def _add(self, x: Array, update: Array) -> Array:
        return x + update * self.drop.over(x.shape, time_axis=1)


class _Stack(nn.Module):
    size: int
    layers: int
    heads: int
    feedforward_size: int
    dropout: float = 0.0
    each_position: bool = False

    def setup(self) -> None:
        self.input = Projection(self.size)
        self.stack = [
            _Layer(self.size, self.heads, self.feedforward_size, self.dropout, self.each_position)
            for _ in range(self.layers)
        ]
        self.norm = nn.LayerNorm()

    def _embed(self, inputs: Sequence[Lookup | Array], first: Array | int = 0) -> Array:
        """Takes time first, and returns batch first."""
        x = self.input(inputs).swapaxes(0, 1) * self.size**0.5
        return x + _sinusoids(first + jnp.arange(x.shape[1]), self.size)


class TransformerEncoder(_Stack):
    """Self-attention layers. The summary is the mean of the states."""

    def __call__(self, inputs: Sequence[Lookup | Array], mask: Bool[Array, "n b"]) -> EncodedWords:
        x, mask = self._embed(inputs), mask.T
        for layer in self.stack:
            x = layer.feed_forward(layer.attend_to_self(x, mask[:, None, None])[0])
        x = self.norm(x)
        summary = x.sum(axis=1, where=mask[..., None]) / mask.sum(axis=1, keepdims=True).clip(1)
        return EncodedWords(x, summary, mask)


class TransformerDecoder(_Stack):
    """Its state in search is a cache of keys and values."""

    def __call__(
        self, encoding: EncodedWords, previous: Lookup
    ) -> tuple[Float[Array, "m b d"], Float[Array, "m b n"]]:
        """Returns the outputs, and the last layer's attention as a mean over its heads."""
        x, memory = self._embed([previous]), self._memory(encoding)
        for layer, source in zip(self.stack, memory.layers, strict=True):
            x, _ = layer.attend_to_self(x, jnp.tri(x.shape[1], dtype=bool))
            x, attention = layer.attend_to_source(x, source, memory.mask)
            x = layer.feed_forward(x)
        return self.norm(x).swapaxes(0, 1), attention.mean(axis=1).swapaxes(0, 1)

    def start(self, encoding: EncodedWords, length: int) -> tuple[_Memory, list[_KeysValues]]:
        empty = jnp.zeros((len(encoding.mask), self.heads, length, self.size // self.heads))
        return self._memory(encoding), [_KeysValues(empty, empty)] * self.layers

    def step(
        self, memory: _Memory, caches: list[_KeysValues], previous: Lookup, position: Array
    ) -> tuple[Float[Array, "b d"], list[_KeysValues]]:
        x = self._embed([Lookup(previous.table, previous.ids[None])], position)
        visible = jnp.arange(caches[0].keys.shape[2]) <= position
        updated = []
        for layer, source, cache in zip(self.stack, memory.layers, caches, strict=True):
            x, cache = layer.attend_to_self(x, visible, cache, position)
            x = layer.feed_forward(layer.attend_to_source(x, source, memory.mask)[0])
            updated.append(cache)
        return self.norm(x)[:, 0], updated

    def _memory(self, encoding: EncodedWords) -> _Memory:
        layers = [layer.source_attention.keys_values(encoding.states) for layer in self.stack]
        return _Memory(layers, encoding.mask)
