import itertools

import numpy as np
import pytest

from semtag_jax.evaluation import statistics


def test_independent_pairs_get_the_binomial_interval():
    estimate = statistics.bootstrap([1] * 700 + [0] * 300, range(1000))
    margin = 1.96 * (0.7 * 0.3 / 1000) ** 0.5
    assert estimate.mean == 0.7
    assert (estimate.low, estimate.high) == pytest.approx((0.7 - margin, 0.7 + margin), abs=0.003)


def test_copies_within_a_template_add_no_confidence():
    values = [1] * 14 + [0] * 6
    once = statistics.bootstrap(values, range(20))
    assert statistics.bootstrap(values * 50, list(range(20)) * 50) == once


def test_interval_agrees_with_plain_resampling_of_unequal_templates():
    rng = np.random.default_rng(1)
    templates = rng.geometric(0.05, 600)
    values = rng.random(600) < rng.random(templates.max() + 1)[templates]
    groups = np.array(
        [(values[templates == t].sum(), (templates == t).sum()) for t in {*templates}]
    )
    totals, sizes = rng.choice(groups, (10_000, len(groups))).sum(axis=1).T
    estimate = statistics.bootstrap(values.tolist(), templates.tolist(), resamples=10_000)
    expected = np.quantile(totals / sizes, [0.025, 0.975])
    assert [estimate.low, estimate.high] == pytest.approx(expected, abs=0.005)


def test_one_template_gives_an_interval_of_no_width():
    assert statistics.bootstrap([1, 0], "aa") == statistics.Estimate(0.5, 0.5, 0.5)


def test_the_seed_fixes_the_result():
    values, templates = [1, 0, 1, -1, 1] * 20, [k * k % 61 for k in range(100)]
    for function in (statistics.bootstrap, statistics.paired_test):
        first, again, other = (function(values[:40], templates[:40], seed=s) for s in (0, 0, 1))
        assert first == again != other


def test_independent_pairs_get_the_sign_test():
    p_value = statistics.paired_test([1] * 8 + [-1] * 2 + [0] * 30, range(40))
    assert p_value == pytest.approx(2 * (1 + 10 + 45) / 2**10, abs=0.01)


def test_p_value_agrees_with_every_swap_of_unequal_templates():
    totals = [5, 3, -2, 1, 1, -1, 4]
    swaps = np.array(list(itertools.product([1, -1], repeat=len(totals))))
    expected = np.mean(np.abs(swaps @ totals) >= sum(totals))
    templates = [k for k, total in enumerate(totals) for _ in range(abs(total))]
    p_value = statistics.paired_test([int(np.sign(totals[k])) for k in templates], templates)
    assert p_value == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("differences", [[0] * 100, [1] * 100])
def test_one_template_is_no_evidence(differences):
    assert statistics.paired_test(differences, ["a"] * 100) == 1


def test_p_value_is_never_zero():
    assert statistics.paired_test([-1] * 100, range(100), resamples=999) == 0.001
