import functools

import jax
import numpy as np
import optax
from numpy.testing import assert_allclose, assert_array_equal

from semtag_jax.training import packing

PARAMS = {"a": np.float32([[1, 2, 3], [4, 5, 6]]), "b": {"c": np.float32(7)}, "frozen": np.ones(2)}


def after_a_step(optimizer):
    """Returns the updates and the state, where the optimiser has only some of the parameters."""
    optimizer = optax.masked(optimizer, {"a": True, "b": True, "frozen": False})
    step = jax.jit(lambda params: optimizer.update(params, optimizer.init(params), params))
    return jax.device_get(step(PARAMS))


def test_one_vector_gives_the_same_updates_and_the_same_state_to_save():
    adamw = optax.chain(optax.clip_by_global_norm(1), optax.adamw(0.1, weight_decay=0.5))
    plain, packed = after_a_step(adamw), after_a_step(packing.on_one_vector(adamw))
    assert [leaf.shape for leaf in jax.tree.leaves(packed[1])] == [(), (7,), (7,)]
    saved = packing.by_parameter(packed)
    jax.tree.map(functools.partial(assert_allclose, rtol=1e-5), saved, plain)
    jax.tree.map(assert_array_equal, packing.packed_like(packed, saved), packed)
