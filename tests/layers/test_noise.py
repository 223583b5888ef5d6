import jax
import numpy as np
import pytest

from semtag_jax.layers.noise import Noise


def test_draws_are_uniform_and_independent_of_each_other_and_of_other_keys():
    keys = [jax.random.fold_in(jax.random.key(0), step) for step in (0, 1)]
    draws = np.array([n.uniform((10_000,)) for n in map(Noise, keys) for _ in range(2)])
    assert 0 <= draws.min() <= draws.max() < 1
    assert np.histogram(draws, 10, (0, 1))[0] == pytest.approx(4000, rel=0.06)
    assert np.corrcoef(draws) == pytest.approx(np.eye(4), abs=0.05)
    assert np.array_equal(Noise(keys[0]).uniform((10_000,)), draws[0])


@pytest.mark.parametrize("per_sequence", [False, True])
def test_dropout_keeps_the_mean_and_may_hold_one_mask_for_a_sequence(per_sequence):
    dropped = np.array(Noise(jax.random.key(0)).dropout(np.ones((50, 2, 100)), 0.25, per_sequence))
    assert np.unique(dropped) == pytest.approx([0, 4 / 3])
    assert dropped.mean() == pytest.approx(1, abs=0.03)
    assert np.array_equal(dropped[:, 0], dropped[:, 1]) == per_sequence
