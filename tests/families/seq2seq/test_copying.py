import numpy as np
from numpy.testing import assert_allclose

from data_pipeline.batches.vocabulary import PAD, UNKNOWN
from semtag_jax.families.seq2seq.copying import Copies

# Of 4 tokens, two words give token 3, and an unknown word gives one that only it supplies.
SOURCE = Copies(
    keys=np.zeros((1, 4, 2)),
    copies=np.array([[3, 5, 3, PAD]]),
    unknown=np.array([[False, True, False, False]]),
)


def test_a_token_gets_the_probability_of_being_written_and_of_each_word_that_gives_it():
    probabilities = np.exp(SOURCE.mix(np.zeros((1, 4)), np.zeros((1, 2))))
    assert_allclose(7 * probabilities, [[1, 1, 1, 3, 0, 1, 0, 0]], atol=1e-5)


def test_the_decoder_reads_a_token_without_an_embedding_as_unknown():
    assert SOURCE.hide(np.array([[3, 5, 2]]), 4).tolist() == [[3, UNKNOWN, 2]]
    dropped = SOURCE._replace(unknown=np.array([[True, False, False, False]]))
    assert dropped.hide(np.array([[3, 2]]), 4).tolist() == [[UNKNOWN, 2]]
