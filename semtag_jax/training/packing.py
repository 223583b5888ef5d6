"""Runs an optimiser on all parameters as one vector.

XLA would otherwise compile several kernels for each parameter, in each bucket's program. Unlike
that of `optax.flatten`, this state knows its layout, so a checkpoint holds it by parameter.
"""

import math
from typing import Any

import flax.struct
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import PyTree


@flax.struct.dataclass
class _Packed:
    """A pytree of one leaf, which stands for a pytree of many."""

    vector: Any
    structure: Any = flax.struct.field(pytree_node=False)
    shapes: tuple[tuple[int, ...], ...] = flax.struct.field(pytree_node=False)

    def unpacked(self) -> PyTree:
        ends = np.cumsum([math.prod(shape) for shape in self.shapes])
        parts = zip([0, *ends[:-1]], ends, self.shapes, strict=True)
        return self.structure.unflatten(
            self.vector[start:end].reshape(shape) for start, end, shape in parts
        )


def on_one_vector(optimizer: optax.GradientTransformation) -> optax.GradientTransformation:
    """Returns an optimiser that does the same, if `optimizer` treats all parameters alike."""

    def update(grads: PyTree, state: PyTree, params: PyTree = None) -> tuple[PyTree, PyTree]:
        updates, state = optimizer.update(_pack(grads), state, _pack(params))
        return updates.unpacked(), state

    return optax.GradientTransformation(lambda params: optimizer.init(_pack(params)), update)


def by_parameter(state: PyTree) -> PyTree:
    """Returns a state as it would be without `on_one_vector`."""
    return jax.tree.map(lambda x: x.unpacked() if _is_packed(x) else x, state, is_leaf=_is_packed)


def packed_like(like: PyTree, state: PyTree) -> PyTree:
    """Undoes `by_parameter` for NumPy arrays. `like` has the structure to return."""

    def packed(node: Any, tree: PyTree) -> Any:
        if not _is_packed(node):
            return tree
        return node.replace(vector=np.concatenate(jax.tree.leaves(tree), axis=None))

    return jax.tree.map(packed, like, state, is_leaf=_is_packed)


def _pack(tree: PyTree) -> _Packed:
    leaves, structure = jax.tree.flatten(tree)
    vector = jnp.concatenate([leaf.ravel() for leaf in leaves])
    return _Packed(vector, structure, tuple(leaf.shape for leaf in leaves))


def _is_packed(node: Any) -> bool:
    return isinstance(node, _Packed)
