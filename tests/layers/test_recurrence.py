import jax
import jax.numpy as jnp
import numpy as np
import pytest

from semtag_jax.layers import recurrence


def step(multiply, scale, carry, x):
    carry = jnp.tanh(multiply("shared", carry) + x) * scale
    return carry, multiply("transposed", multiply("own", carry))


def plain_scan(step, weights, carry, xs, *, constants, reverse):
    def multiply(name, inputs):
        return recurrence.product(inputs, weights[name])

    return jax.lax.scan(lambda c, x: step(multiply, constants, c, x), carry, xs, reverse=reverse)[1]


@pytest.mark.parametrize("reverse", [False, True])
def test_values_and_gradients_equal_those_of_a_plain_scan(reverse):
    normal = np.random.default_rng(0).standard_normal
    weights = {"shared": normal((4, 4)), "own": normal((3, 4, 2))}
    weights["transposed"] = recurrence.Transposed(normal((3, 6, 2)))
    arguments = weights, normal((3, 4)), normal((5, 3, 4)), normal((3, 4))

    def outcome(scan):
        def total(weights, carry, xs, scale):
            return jnp.sin(scan(step, weights, carry, xs, constants=scale, reverse=reverse)).sum()

        return jax.tree.leaves(jax.jit(jax.value_and_grad(total, (0, 1, 2, 3)))(*arguments))

    for fast, plain in zip(outcome(recurrence.scan), outcome(plain_scan), strict=True):
        np.testing.assert_allclose(fast, plain, rtol=1e-4, atol=1e-5)
