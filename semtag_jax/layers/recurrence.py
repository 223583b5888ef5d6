"""A `lax.scan` whose weight gradients are computed after the loop.

Differentiating a scan adds a thin product to each weight's gradient at every step, which is bound
by memory traffic. Recording each product's input and output gradient turns all of those into one
large product.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.ad_checkpoint import checkpoint_name
from jaxtyping import Array, PyTree

_SAVED = "saved"

Multiply = Callable[[str, Array], Array]
ScanBody = Callable[[Multiply, PyTree, PyTree, PyTree], tuple[PyTree, PyTree]]


class Transposed(NamedTuple):
    """A weight for each example, held as [batch, o, i]. That is faster where o is small."""

    rows: Array


Weight = Array | Transposed


def product(inputs: Array, weight: Weight) -> Array:
    """Multiplies [batch, i] by a shared [i, o] weight, or by one per example, [batch, i, o]."""
    if isinstance(weight, Transposed):
        return jnp.einsum("bi,boi->bo", inputs, weight.rows)
    return jnp.einsum("bi,io->bo" if weight.ndim == 2 else "bi,bio->bo", inputs, weight)


def saved(value: Array) -> Array:
    """Marks a value that `scan` may keep for the gradient. All others are worked out again."""
    return checkpoint_name(value, _SAVED)


def scan(
    step: ScanBody,
    weights: Mapping[str, Weight],
    carry: PyTree,
    xs: PyTree,
    *,
    constants: PyTree = None,
    reverse: bool = False,
) -> PyTree:
    """Scans `step` over the leading axis of `xs`, and returns its stacked outputs.

    Args:
        step: Maps (multiply, constants, carry, x) to (carry, output). It calls
            `multiply(name, inputs)`, which is `product(inputs, weights[name])`, exactly once for
            each weight, and closes over no traced array.
        weights: The matrices, by name.
        carry: The first state.
        xs: Arrays of shape [time, batch, ...].
        constants: Other arrays that `step` needs.
        reverse: Whether to run from the last time to the first.
    """
    return _scan(step, reverse, dict(weights), (constants, carry, xs))


def _run(step: ScanBody, reverse: bool, weights: PyTree, operands: PyTree, taps: PyTree) -> PyTree:
    """Returns (outputs, each product's inputs), having added `taps` to the products."""
    constants, carry, xs = operands

    def body(carry: PyTree, x_and_taps: PyTree) -> tuple[PyTree, PyTree]:
        x, taps = x_and_taps
        recorded = {}

        def multiply(name: str, inputs: Array) -> Array:
            recorded[name] = inputs
            return saved(product(inputs, weights[name]) + taps.get(name, 0))

        carry, output = step(multiply, constants, carry, x)
        return carry, (output, recorded)

    # Working most values out again costs less than storing every one of them at every step.
    policy = jax.checkpoint_policies.save_only_these_names(_SAVED)
    body = jax.checkpoint(body, prevent_cse=False, policy=policy)
    return jax.lax.scan(body, carry, (xs, taps), reverse=reverse)[1]


@functools.partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def _scan(step: ScanBody, reverse: bool, weights: PyTree, operands: PyTree) -> PyTree:
    return _run(step, reverse, weights, operands, {})[0]


def _forward(
    step: ScanBody, reverse: bool, weights: PyTree, operands: PyTree
) -> tuple[PyTree, Any]:
    time_and_batch = jax.tree.leaves(operands[-1])[0].shape[:2]
    # The gradient of a zero that is added to a product is the gradient of that product.
    taps = {name: _zeros(time_and_batch, weight) for name, weight in weights.items()}
    run = functools.partial(_run, step, reverse, weights)
    outputs, pullback, inputs = jax.vjp(run, operands, taps, has_aux=True)
    return outputs, (weights, pullback, inputs)


def _backward(step: ScanBody, reverse: bool, residuals: Any, cotangent: PyTree) -> PyTree:
    weights, pullback, inputs = residuals
    operand_grads, tap_grads = pullback(cotangent)
    grads = {name: _weight_grad(w, inputs[name], tap_grads[name]) for name, w in weights.items()}
    return grads, operand_grads


def _zeros(time_and_batch: tuple[int, ...], weight: Weight) -> Array:
    matrix = weight.rows.mT if isinstance(weight, Transposed) else weight
    return jnp.zeros((*time_and_batch, matrix.shape[-1]), matrix.dtype)


def _weight_grad(weight: Weight, inputs: Array, output_grads: Array) -> Weight:
    if isinstance(weight, Transposed):
        return Transposed(jnp.einsum("tbi,tbo->boi", inputs, output_grads))
    if weight.ndim == 3:
        return jnp.einsum("tbi,tbo->bio", inputs, output_grads)
    # Transposing before collapsing makes a copy, which a CPU multiplies up to twice as fast.
    columns = jax.lax.collapse(jnp.moveaxis(inputs, -1, 0), 1, 3)
    return columns @ jax.lax.collapse(output_grads, 0, 2)


_scan.defvjp(_forward, _backward)
