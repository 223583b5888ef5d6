import itertools

import pytest

from data_pipeline.batches.encoding import Instance
from semtag_jax.prediction import counts
from semtag_jax.prediction.counts import CountModel

COLOURS, SHAPES = ("red", "blue", "green"), ("box", "ball", "cone")


def pair(*words):
    return Instance(words, tuple(word.upper() for word in words if word != "a"))


# Every pairing but the red box.
TRAIN = [pair("a", *words) for words in itertools.product(COLOURS, SHAPES)][1:] * 5


def test_a_new_combination_fits_its_own_meaning_better_than_any_that_training_had():
    expected = CountModel.learn(TRAIN).expected(["a", "red", "box"])
    assert (expected["RED"], expected["BOX"]) == pytest.approx((1, 1), abs=0.15)
    own = counts.misfit(expected, ["RED", "BOX"])
    rivals = [["RED"], ["BOX", "RED"], ["RED", "BOX", "BOX"], *(seen.tokens for seen in TRAIN)]
    assert all(own < counts.misfit(expected, tokens) for tokens in rivals)


def test_misfit_sums_what_is_missing_and_what_is_extra():
    # "A" is half missing, "B" is missing, and the two pairs at the ends are extra.
    assert counts.misfit({"A": 1.5, "B": 1.0}, ["A"]) == 0.5 + 1 + 2


def test_unknown_words_add_nothing():
    model = CountModel.learn(TRAIN)
    assert model.expected(["red", "mauve"]) == model.expected(["red"])


def test_only_the_commonest_words_get_shares(monkeypatch):
    monkeypatch.setattr(counts, "_MOST_COLUMNS", 8)
    assert "rare" not in CountModel.learn([*TRAIN, pair("a", "rare", "box")]).shares
