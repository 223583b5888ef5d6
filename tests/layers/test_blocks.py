import flax.linen as nn
import jax
import jax.numpy as jnp
import jax.test_util
import numpy as np
import pytest
from numpy.testing import assert_allclose

from semtag_jax.layers.blocks import BiLSTM, Dropout, Lookup, lstm_cell

normal = np.random.default_rng(0).standard_normal


@pytest.mark.parametrize("count", [2, 40])
def test_a_lookup_multiplies_alike_in_either_order(count):
    table, kernel, ids = normal((5, 3)), normal((3, 4)), np.arange(count) % 5
    assert_allclose(Lookup(table, ids).times(kernel, 2), table[ids] @ kernel + 2)


def test_dropout_keeps_the_mean_and_needs_a_key():
    mask = Dropout(0.25).apply({}, 200, 200, rngs={"dropout": jax.random.key(0)})
    assert (mask == 0).mean() == pytest.approx(0.25, abs=0.01)
    assert mask.mean() == pytest.approx(1, abs=0.02)
    assert (Dropout(0.25).apply({}, 3) == 1).all()


@pytest.mark.parametrize("each_position", [False, True])
def test_a_mask_holds_for_a_sequence_unless_each_position_has_its_own(each_position):
    rngs = {"dropout": jax.random.key(0)}
    mask = Dropout(0.5, each_position).apply({}, (2, 3, 50), 1, rngs=rngs, method="over")
    assert mask.shape == (2, 3 if each_position else 1, 50)


def test_the_cells_own_gradient_agrees_with_finite_differences():
    arguments = jnp.asarray(normal((2, 12))), jnp.asarray(normal((2, 3)))
    jax.test_util.check_grads(jax.jit(lstm_cell), arguments, order=1, modes=["rev"], eps=1e-2)


def test_the_bilstm_equals_flax_cells_run_on_the_unpadded_words():
    inputs, mask = jnp.asarray(normal((5, 1, 3))), jnp.arange(5)[:, None] < 3
    outputs, variables = jax.jit(BiLSTM(4).init_with_output)(jax.random.key(0), [inputs], mask)

    def reference(direction, words):
        params = variables["params"]
        kernels = jnp.split(params[f"{direction}_input"]["kernel_0"], 4, axis=1)
        recurrent = jnp.split(params[f"{direction}_recurrent"], 4, axis=1)
        cell = {f"i{gate}": {"kernel": k} for gate, k in zip("ifgo", kernels, strict=True)}
        for gate, kernel in zip("ifgo", recurrent, strict=True):
            cell[f"h{gate}"] = {"kernel": kernel, "bias": jnp.full(4, float(gate == "f"))}
        return nn.RNN(nn.LSTMCell(4), time_major=True).apply({"params": {"cell": cell}}, words)

    assert_allclose(outputs[:3, :, :4], reference("forward", inputs[:3]), atol=1e-5)
    assert_allclose(outputs[:3, :, 4:], reference("backward", inputs[2::-1])[::-1], atol=1e-5)
    assert not outputs[3:].any()
