"""Parameters as Flax's MessagePack holds them. Reading needs neither Flax nor JAX."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgpack
import numpy as np

# Flax's numbers for its extension types.
_ARRAY, _SCALAR = 1, 3


def to_bytes(params: Any) -> bytes:
    from flax import serialization

    return serialization.msgpack_serialize(params)


def from_bytes(content: bytes) -> Any:
    """Returns nested dictionaries of NumPy arrays, which are read-only."""
    return msgpack.unpackb(content, ext_hook=_array)


def shapes(params: Any) -> str:
    """Returns the shape of each array, in the order of `jax.tree.leaves`."""
    return " ".join(str(np.shape(leaf)) for leaf in _leaves(params))


def _array(code: int, content: bytes) -> np.ndarray:
    if code not in (_ARRAY, _SCALAR):
        raise ValueError(f"extension type {code} is not an array")
    shape, dtype, buffer = msgpack.unpackb(content)
    return np.frombuffer(buffer, dtype).reshape(shape)


def _leaves(params: Any) -> Iterator[Any]:
    if isinstance(params, Mapping):
        for name in sorted(params):
            yield from _leaves(params[name])
    else:
        yield params
