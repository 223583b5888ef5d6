import numpy as np

from data_pipeline import text
from semtag_jax.families.spans import cutting

PIECES = text.pieces("brew , stir and sit")


def test_each_set_of_likely_cuts_is_a_way_whose_log_odds_add_up():
    assert dict(cutting.ways(PIECES, np.array([9, 9, 1, 9, -2]))) == {
        ((0, 5),): 0,
        ((0, 1), (2, 5)): 1,
        ((0, 3), (4, 5)): -2,
        ((0, 1), (2, 3), (4, 5)): -1,
    }


def test_without_likely_cuts_the_request_stays_whole():
    assert cutting.ways(PIECES, np.full(5, -20)) == cutting.ways(PIECES, None) == [(((0, 5),), 0)]


def test_many_conjunctions_give_few_ways():
    pieces = text.pieces("go" + " and go" * 50)
    assert len(cutting.ways(pieces, np.ones(len(pieces)))) <= 64
