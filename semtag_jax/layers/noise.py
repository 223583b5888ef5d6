"""Random numbers for dropout, by hashing. JAX's own generator is slow to compile for each mask."""

import itertools
import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

# The multipliers of a well-mixing 32-bit hash, "lowbias32" by Chris Wellons.
_MULTIPLIERS = 0x7FEB352D, 0x846CA68B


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
