import numpy as np
import pytest
from numpy.testing import assert_allclose

from data_pipeline import InputError
from semtag_jax.encoders.encoder import Pretrained
from semtag_jax.encoders.frozen import Frozen
from semtag_jax.encoders.likeness import Likeness
from semtag_jax.encoders.sentences import SentenceEncoder
from semtag_jax.runs.folder import FROZEN_COPY, RunFolder

SENTENCES = [["flights", "to", "Oslo"], ["from"], ["to", "from", "flights"]]


@pytest.fixture(scope="module")
def pretrained(tiny_bert):
    return Pretrained.load(tiny_bert)


@pytest.fixture(scope="module")
def encoder(pretrained):
    return SentenceEncoder.of(pretrained, quantize=True)


@pytest.mark.parametrize(("quantize", "tolerance"), [(False, 1e-5), (True, 0.06)])
@pytest.mark.parametrize("depth", [0, 1, 2])
def test_onnx_runtime_gives_at_each_depth_what_flax_does(pretrained, depth, quantize, tolerance):
    rows = Frozen(pretrained).through(slice(depth), list(map(pretrained.embed, SENTENCES)))
    encodings = SentenceEncoder.of(pretrained, quantize=quantize).encode(SENTENCES)
    for words, row, encoding in zip(SENTENCES, rows, encodings, strict=True):
        means = [row["states"][row["owners"] == 1 + at].mean(axis=0) for at in range(len(words))]
        expected = np.array([*means, row["states"].mean(axis=0)])
        errors = np.array([*encoding.words[depth], encoding.sentence[depth]]) - expected
        assert np.linalg.norm(errors) < tolerance * np.linalg.norm(expected)


def test_a_sentence_is_rounded_alike_alone_and_among_many(encoder):
    for words, together in zip(SENTENCES, encoder.encode(SENTENCES * 20), strict=False):
        assert_allclose(encoder.encode([words])[0].words, together.words, atol=1e-6)


def test_a_saved_encoder_is_the_same_and_a_damaged_one_is_refused(encoder, tmp_path):
    encoder.save(folder := RunFolder(tmp_path))
    words = ["[SEP]", *["to"] * 50]
    resumed = SentenceEncoder.for_training("a/model-that-is-never-fetched", folder)
    assert_allclose(resumed.encode([words])[0].words, encoder.encode([words])[0].words)
    assert SentenceEncoder.for_training(str(tmp_path), None).graph == tmp_path / FROZEN_COPY[-1]
    for name in FROZEN_COPY:
        encoder.save(folder)
        (tmp_path / name).write_text("damaged")
        with pytest.raises(InputError, match="cannot read the pretrained model"):
            SentenceEncoder.load(folder)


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
