import numpy as np
import pytest

from semtag_jax.prediction import reranking
from semtag_jax.prediction.reranking import Features

# Two words, and the tags null, A, B and C.
TAG_PROBS = np.array([[0.1, 0.9, 0.0, 0.0], [0.2, 0.0, 0.8, 0.0]])


def agreement(*symbols):
    return reranking.agreement(TAG_PROBS, np.array(symbols, int))


def test_leaving_a_tag_out_costs_coverage_and_adding_a_symbol_costs_support():
    assert agreement(1, 2) == pytest.approx({"coverage": 0, "support": np.log(0.72)})
    assert agreement(1)["coverage"] == pytest.approx(np.log(0.2))
    assert agreement(1, 2, 3)["coverage"] == pytest.approx(0)
    assert agreement(1, 2, 3)["support"] < -5


def test_fitting_recovers_the_weights_behind_the_outcomes():
    truth, random = Features(0.6, 0.1, 1.2, -0.2, -1.0, -1.0, -0.6, -3.5), np.random.default_rng(0)
    questions = []
    for _ in range(400):
        candidates = [Features(*row[:5], misfit=row[5]) for row in random.normal(size=(3, 6))]
        right = random.choice([0, 1, 2, -1], p=reranking.probabilities(truth, candidates))
        questions.append((candidates, right, 1.0))
    assert reranking.fit(questions) == pytest.approx(truth, abs=0.25)


def test_misfit_that_all_candidates_share_changes_no_probability():
    low, high = (
        reranking.probabilities(reranking.PRIOR, [Features(misfit=n), Features(misfit=n + 2)])
        for n in (0, 30)
    )
    assert low[0] > low[1]
    assert high == pytest.approx(low)


def test_with_nothing_to_learn_from_the_prior_stands():
    assert reranking.fit([([], -1, 1.0)]) == pytest.approx(reranking.PRIOR)
