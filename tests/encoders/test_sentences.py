import numpy as np
import pytest
from numpy.testing import assert_allclose

from semtag_jax.encoders.encoder import Pretrained
from semtag_jax.encoders.likeness import Likeness
from semtag_jax.encoders.sentences import SentenceEncoder


@pytest.fixture(scope="module")
def encoder(tiny_bert):
    return SentenceEncoder(Pretrained.load(tiny_bert))


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_numpy_gives_at_each_depth_what_jax_does(encoder, depth):
    sentences = [["flights", "to", "Oslo"], ["from"], ["to", "from", "flights"]]
    rows = encoder.pretrained.through(slice(depth), list(map(encoder.pretrained.embed, sentences)))
    for words, row, encoding in zip(sentences, rows, encoder.encode(sentences), strict=True):
        means = [row["states"][row["owners"] == 1 + at].mean(axis=0) for at in range(len(words))]
        assert_allclose(encoding.words[depth], means, atol=2e-3)
        assert_allclose(encoding.sentence[depth], row["states"].mean(axis=0), atol=2e-3)


def test_a_word_past_the_last_position_has_zeros(encoder):
    (encoding,) = encoder.encode([["to"] * 50])
    assert encoding.words[-1].any(axis=1).tolist() == [True] * 38 + [False] * 12


def test_by_stems_a_word_scores_the_share_of_a_name_that_is_said_even_if_misspelt():
    likeness = Likeness(["large_print", "paperback"]).of(["printing", "a", "paperbak"])
    assert likeness[..., 0].tolist() == [[0.5, 0], [0, 0], [0, 1]]
    assert not likeness[..., 1:].any()


def test_by_meaning_a_word_is_most_like_the_name_that_has_it(encoder):
    words = ["ci", "flight"]
    likeness = Likeness(["sep_flight", "ci"], encoder).of(words, *encoder.encode([words]))
    assert np.fliplr(likeness[..., 1]).diagonal() == pytest.approx(1, abs=1e-5)
    assert likeness[..., 1].diagonal().max() < 0.99
    assert 0 <= likeness.min() <= likeness.max() <= 1 + 1e-5
