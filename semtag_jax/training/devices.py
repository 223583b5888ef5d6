"""Moves state between the host and the devices of a pmap."""

import flax.jax_utils
import jax
from jaxtyping import PyTree

AXIS = "devices"


def replicate(tree: PyTree) -> PyTree:
    """Copies host arrays to every device."""
    return flax.jax_utils.replicate(tree, axis_name=AXIS)


def to_host(tree: PyTree) -> PyTree:
    """Returns NumPy copies of replicated arrays, which outlive the donation of their buffers."""
    return jax.tree.map(lambda x: jax.device_get(x.addressable_shards[0].data)[0].copy(), tree)
