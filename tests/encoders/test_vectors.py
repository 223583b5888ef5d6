import numpy as np
import pytest
from numpy.testing import assert_allclose

from data_pipeline.batches.vocabulary import RESERVED
from data_pipeline.errors import InputError
from semtag_jax.encoders.vectors import word_vectors

GLOVE = "oar 1 0 0\nsail 0 2 0\nkeel 0 0 3\nmast 1 1 1\nboom 4 0 1\n"


def read(tmp_path, text, needed=("oar",)):
    (tmp_path / "vectors.txt").write_bytes(text.encode())
    return word_vectors(str(tmp_path / "vectors.txt"), set(needed), 2)


def test_vectors_are_cut_to_uncorrelated_components_of_equal_variance(tmp_path):
    words, vectors = read(tmp_path, GLOVE)
    assert words.entries == ("boom", "keel", "mast", "oar", "sail")
    assert_allclose(np.cov(vectors[RESERVED:].T, bias=True), np.eye(2) / 4, atol=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        f"5 3\n{GLOVE}",
        "\ufeff" + GLOVE.replace("\n", " \r\n"),
        GLOVE.replace(" ", "\t") + "\n",
        GLOVE.upper() + "oar 9 9 9\n",
    ],
)
def test_other_spellings_of_a_file_give_the_same_vectors(tmp_path, text):
    (words, vectors), expected = read(tmp_path, text), read(tmp_path, GLOVE)
    assert words == expected[0]
    assert_allclose(vectors, expected[1])


@pytest.mark.parametrize("line", ["hull 1 2", "hull 1 x 3", "hull 1 nan 3"])
def test_a_bad_line_is_named(tmp_path, line):
    with pytest.raises(InputError, match=r"vectors\.txt, line 6"):
        read(tmp_path, GLOVE + line)


def test_a_file_for_another_language_is_refused(tmp_path):
    with pytest.raises(InputError, match="none of the training words"):
        read(tmp_path, GLOVE, needed=["ruder"])


def test_an_encoder_gives_its_whole_words_and_the_mean_of_a_needed_words_pieces(tiny_bert):
    words, vectors = word_vectors(str(tiny_bert), {"flights", "tos"}, 4)
    assert {"flight", "flights", "from"} <= set(words.entries)
    flights, flight, tos, to = vectors[words.encode(["flights", "flight", "tos", "to"])]
    assert_allclose(flights - tos, (flight - to) / 2, atol=1e-4)
