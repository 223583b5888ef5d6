import itertools
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from semtag_jax import em

NULL = 0


def random_log_probs(n, seed=0):
    return jax.nn.log_softmax(2 * jax.random.normal(jax.random.key(seed), (n, 6)))


def soft_loss(log_probs, symbols, **masks):
    alignment = em.posterior(log_probs, symbols, null_id=NULL, **masks)
    return em.loss(log_probs, symbols, alignment, null_id=NULL)


@pytest.mark.parametrize(("n", "symbols"), [(4, [2, 5]), (3, []), (3, [1, 2, 3]), (2, [1, 2, 4])])
def test_agrees_with_enumerating_every_alignment_of_eq_9(n, symbols):
    log_probs = random_log_probs(n)
    probs = np.exp(np.asarray(log_probs, np.float64))
    padded = symbols + [NULL] * max(n - len(symbols), 0)
    total, marginals = 0.0, np.zeros((n, len(symbols) + 1))
    for alignment in itertools.product(range(n), repeat=len(padded)):
        weight = np.prod([probs[i, s] / n for i, s in zip(alignment, padded, strict=True)])
        total += weight
        for j, i in enumerate(alignment):
            marginals[i, min(j, len(symbols))] += weight

    symbols = np.array(symbols, int)
    assert_allclose(em.log_likelihood(log_probs, symbols, null_id=NULL), np.log(total), rtol=1e-5)
    assert_allclose(em.posterior(log_probs, symbols, null_id=NULL), marginals / total, atol=1e-5)


def test_soft_loss_has_the_gradient_of_minus_the_log_likelihood():
    log_probs, symbols = random_log_probs(5), jnp.array([3, 1])
    expected = -jax.grad(em.log_likelihood)(log_probs, symbols, null_id=NULL)
    assert_allclose(jax.grad(soft_loss)(log_probs, symbols), expected, atol=1e-6)


@pytest.mark.parametrize("filler", [0.0, -jnp.inf, jnp.nan])
@pytest.mark.parametrize("padding_id", [0, -7, 99])
def test_padding_changes_nothing(filler, padding_id):
    log_probs, symbols = random_log_probs(4), jnp.array([3, 1])
    padded = jnp.vstack([log_probs, jnp.full((2, 6), filler)]), jnp.array([3, 1, padding_id])
    masks = {"word_mask": jnp.arange(6) < 4, "symbol_mask": jnp.arange(3) < 2}

    expected = np.zeros((6, 4))
    expected[:4, [0, 1, 3]] = em.posterior(log_probs, symbols, null_id=NULL)
    assert_allclose(em.posterior(*padded, null_id=NULL, **masks), expected, atol=1e-6)
    for function in (soft_loss, lambda *a, **k: em.log_likelihood(*a, null_id=NULL, **k)):
        value, grad = jax.value_and_grad(function)(log_probs, symbols)
        padded_value, padded_grad = jax.value_and_grad(function)(*padded, **masks)
        assert_allclose(padded_value, value, rtol=1e-6)
        assert_allclose(padded_grad, np.pad(grad, ((0, 2), (0, 0))), atol=1e-6)


@pytest.mark.parametrize(
    ("log_probs", "symbols", "masks"),
    [
        (np.full((2, 6), -1.8), [1, 2, 3], {}),
        (np.full((3, 6), -1.8), [], {}),
        (np.full((3, 6), -np.inf), [0], {"word_mask": np.zeros(3), "symbol_mask": np.zeros(1)}),
        (np.full((3, 6), -1.8), [1], {"word_mask": np.zeros(3)}),
        (np.where(np.eye(3, 6), 0, -1e4), [1, 5], {}),
        (np.where(np.eye(3, 6), 0, -np.inf), [1, 5], {}),
    ],
    ids=["l>n", "l=0", "all padding", "no words", "extreme", "impossible"],
)
def test_values_and_gradients_are_finite(log_probs, symbols, masks):
    symbols = np.array(symbols, int)

    def everything(log_probs):
        soft = em.posterior(log_probs, symbols, null_id=NULL, **masks)
        hard = em.harden(soft, threshold=0.26, word_mask=masks.get("word_mask"))
        losses = [em.loss(log_probs, symbols, a, null_id=NULL) for a in (soft, hard)]
        return (
            sum(losses) + soft.sum() - em.log_likelihood(log_probs, symbols, null_id=NULL, **masks)
        )

    value, grad = jax.jit(jax.value_and_grad(everything))(log_probs)
    assert np.isfinite(value)
    assert np.isfinite(grad).all()


def test_a_linked_symbol_has_weight_one_on_each_of_its_words():
    log_probs, symbols = random_log_probs(4), jnp.array([3, 1])
    links = jnp.zeros((4, 2), bool).at[1:3, 0].set(True)
    linked = em.posterior(log_probs, symbols, null_id=NULL, links=links)
    assert_array_equal(linked[:, 0], [0, 1, 1, 0])
    assert_array_equal(linked[:, 1:], em.posterior(log_probs, symbols, null_id=NULL)[:, 1:])


def test_hardening_is_strict_and_never_gives_null_a_negative_weight():
    alignment = jnp.array([[0.5, 0.75, 0], [0.25, 0.25, 1], [0, 0, 0]])
    hard = em.harden(alignment, threshold=0.25, word_mask=jnp.array([True, True, False]))
    assert_array_equal(hard, [[1, 1, 0], [0, 0, 1], [0, 0, 0]])


def test_no_gradient_flows_into_the_alignment():
    grad = jax.grad(em.loss, 2)(random_log_probs(3), jnp.array([2]), jnp.ones((3, 2)), null_id=NULL)
    assert not grad.any()


def test_jit_vmap_and_pmap_change_nothing():
    log_probs = jnp.stack([random_log_probs(4, seed) for seed in range(3)])
    symbols = jnp.array([[1, 2], [3, 4], [5, 1]])
    expected = list(map(soft_loss, log_probs, symbols))
    batched = jax.vmap(soft_loss)
    assert_allclose(jax.jit(batched)(log_probs, symbols), expected, rtol=1e-5)
    assert_allclose(jax.pmap(batched)(log_probs[None], symbols[None])[0], expected, rtol=1e-5)


def test_importing_em_loads_only_jax_and_changes_no_setting():
    program = """
import logging, sys, jax
before = dict(jax.config.values), list(logging.root.handlers)
from semtag_jax import em
assert not {"flax", "tensorflow", "optax", "data_pipeline"} & set(sys.modules)
from semtag_jax import Parser
assert all(jax.config.values[key] == value for key, value in before[0].items())
assert logging.root.handlers == before[1]
"""
    subprocess.run([sys.executable, "-c", program], check=True)
