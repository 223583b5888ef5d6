"""A `lax.scan` whose weight gradients are computed after the loop.

Differentiating a scan adds a thin product to each weight's gradient at every step, which is bound
by memory traffic. Recording each product's input and output gradient turns all of those into one
large product.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
from jax.ad_checkpoint import checkpoint_name
from jaxtyping import Array, PyTree

Multiply = Callable[[str, Array], Array]
Step = Callable[[Multiply, PyTree, PyTree, PyTree], tuple[PyTree, PyTree]]


def product(inputs: Array, weight: Array) -> Array:
    """Multiplies [batch, i] by a shared [i, o] weight, or by one per example, [batch, i, o]."""
    return jnp.einsum("bi,io->bo" if weight.ndim == 2 else "bi,bio->bo", inputs, weight)


def scan(
    step: Step,
    weights: Mapping[str, Array],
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


def _run(step: Step, reverse: bool, weights: PyTree, operands: PyTree, taps: PyTree) -> PyTree:
    """Returns (outputs, each product's inputs), having added `taps` to the products."""
    constants, carry, xs = operands

    def body(carry: PyTree, x_and_taps: PyTree) -> tuple[PyTree, PyTree]:
        x, taps = x_and_taps
        recorded = {}

        def multiply(name: str, inputs: Array) -> Array:
            recorded[name] = inputs
            return checkpoint_name(product(inputs, weights[name]) + taps.get(name, 0), "product")

        carry, output = step(multiply, constants, carry, x)
        return carry, (output, recorded)

    # Working the gates out again costs less than storing every one of them at every step.
    policy = jax.checkpoint_policies.save_only_these_names("product")
    body = jax.checkpoint(body, prevent_cse=False, policy=policy)
    return jax.lax.scan(body, carry, (xs, taps), reverse=reverse)[1]


@functools.partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def _scan(step: Step, reverse: bool, weights: PyTree, operands: PyTree) -> PyTree:
    return _run(step, reverse, weights, operands, {})[0]


def _forward(step: Step, reverse: bool, weights: PyTree, operands: PyTree) -> tuple[PyTree, Any]:
    time_and_batch = jax.tree.leaves(operands[-1])[0].shape[:2]
    # The gradient of a zero that is added to a product is the gradient of that product.
    taps = {name: jnp.zeros((*time_and_batch, w.shape[-1]), w.dtype) for name, w in weights.items()}
    run = functools.partial(_run, step, reverse, weights)
    outputs, pullback, inputs = jax.vjp(run, operands, taps, has_aux=True)
    return outputs, (weights, pullback, inputs)


def _backward(step: Step, reverse: bool, residuals: Any, cotangent: PyTree) -> PyTree:
    weights, pullback, inputs = residuals
    operand_grads, tap_grads = pullback(cotangent)
    return jax.tree.map(_weight_grad, weights, inputs, tap_grads), operand_grads


def _weight_grad(weight: Array, inputs: Array, output_grads: Array) -> Array:
    if weight.ndim == 3:
        return jnp.einsum("tbi,tbo->bio", inputs, output_grads)
    return jax.lax.collapse(inputs, 0, 2).T @ jax.lax.collapse(output_grads, 0, 2)


_scan.defvjp(_forward, _backward)
