"""Random numbers by hashing. On a CPU, JAX's own generator compiles a loop for every draw."""

import itertools
import math
from collections.abc import Sequence

import jax
import jax.extend
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, UInt32

# The multipliers of a well-mixing 32-bit hash, "lowbias32" by Chris Wellons.
_MULTIPLIERS = 0x7FEB352D, 0x846CA68B


def hashing_key(key: Array) -> Array:
    """Returns a key for `jax.random` and Flax whose draws are quick to compile and to compute."""
    return jax.random.wrap_key_data(jax.random.key_data(key)[:2], impl=_GENERATOR)


class Noise:
    """Each draw is another function of one key. Make one for each trace of a loss."""

    def __init__(self, key: Array) -> None:
        self._seed = jax.random.key_data(key)[0]
        self._draws = itertools.count()

    def uniform(self, shape: Sequence[int]) -> Float[Array, "*shape"]:
        """Returns numbers from 0 up to 1."""
        places = jnp.arange(math.prod(shape), dtype=jnp.uint32).reshape(shape)
        return (_hashed(places + _hashed(self._seed + next(self._draws))) >> 8) / 2**24

    def dropout(self, x: Array, rate: float, per_sequence: bool = False) -> Array:
        """With `per_sequence`, one mask holds along the last axis but one."""
        if not rate:
            return x
        shape = (*x.shape[:-2], 1, x.shape[-1]) if per_sequence else x.shape
        return x * ((self.uniform(shape) >= rate) / (1 - rate))


def _hashed(x: Array) -> Array:
    for multiplier in _MULTIPLIERS:
        x = (x ^ (x >> 16)) * jnp.uint32(multiplier)
    return x ^ (x >> 16)


def _bits(key: UInt32[Array, " 2"], width: int, shape: Sequence[int]) -> Array:
    """Hashes each place twice, so that no two keys give shifted copies of one stream."""
    places = jax.lax.iota(jnp.uint32, math.prod(shape)).reshape(shape)
    bits = _hashed(_hashed(places + key[0]) ^ key[1])
    if width == 64:
        return bits.astype(jnp.uint64) << 32 | _hashed(bits + key[0])
    return bits.astype(f"uint{width}")


def _fold_in(key: UInt32[Array, " 2"], data: ArrayLike) -> UInt32[Array, " 2"]:
    words = jnp.uint32(data) * np.array([1, 3], np.uint32) + np.array([1, 2], np.uint32)
    return _hashed(key + _hashed(words))


def _split(key: UInt32[Array, " 2"], shape: Sequence[int]) -> UInt32[Array, "*shape 2"]:
    return _bits(key, 32, (*shape, 2))


_GENERATOR = jax.extend.random.define_prng_impl(
    key_shape=(2,),
    seed=lambda seed: _fold_in(jnp.zeros(2, jnp.uint32), seed),
    split=_split,
    random_bits=_bits,
    fold_in=_fold_in,
    name="lowbias32",
    tag="hash",
)
