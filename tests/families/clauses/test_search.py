import numpy as np
import pytest

from semtag_jax.families.clauses import search


@pytest.mark.parametrize("margin", [3.0, 50.0])
def test_the_bound_loses_none_of_the_best_pairs(margin):
    random = np.random.default_rng(0)
    sums, offers = (np.exp(random.normal(-3, 4, (count, 12))) for count in (20, 60))
    scores = np.where(random.random((20, 60)) < 0.2, -np.inf, random.normal(0, 3, (20, 60)))
    totals = scores + np.log1p(sums[:, None] + offers).sum(axis=2)
    best = sorted(np.ndindex(totals.shape), key=lambda pair: -totals[pair])[:30]
    expected = [pair for pair in best if totals[pair] > totals.max() - margin]
    assert search.best_pairs(sums, offers, scores, 30, margin) == expected
