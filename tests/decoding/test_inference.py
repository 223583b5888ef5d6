import flax.linen as nn
import jax
import numpy as np

from data_pipeline.vocabulary import END
from semtag_jax.decoding import inference


class Repeater(nn.Module):
    """Writes token 3 as many times as the id of the first word says."""

    def start(self, batch, length):
        return batch["words"][:, 0], batch["words"][:, 0]

    def step(self, count, state, previous, position):
        return 50 * jax.nn.one_hot(jax.numpy.where(position < count, 3, END), 4), state


def decode(counts, max_length, words=2):
    rows = [
        {"words": np.full(words + row % 3, count, np.int32)} for row, count in enumerate(counts)
    ]
    outputs = inference.decode(
        Repeater(), {}, rows, beam_size=2, max_length=max_length, batch_size=4
    )
    return [(len(best.ids), best.finished) for best, *_ in outputs]


def test_a_last_partial_batch_loses_no_example_and_keeps_the_order():
    counts = [9, 1, 5, 7, 2, 8, 3, 6, 4, 11]
    assert decode(counts, max_length=20) == [(count, True) for count in counts]


def test_only_max_length_caps_the_output():
    assert decode([3, 200, 600, 601], 600) == [(3, True), (200, True), (600, True), (600, False)]


def test_long_inputs_are_taken():
    assert decode([2], max_length=20, words=500) == [(2, True)]
