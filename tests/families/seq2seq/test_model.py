import functools

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose

from data_pipeline.batches.vocabulary import END
from semtag_jax.families.seq2seq.lstm import LSTMDecoder, LSTMEncoder
from semtag_jax.families.seq2seq.model import Seq2Seq
from semtag_jax.families.seq2seq.transformer import TransformerDecoder, TransformerEncoder

NETWORKS = {
    "input feeding": (LSTMEncoder(8), LSTMDecoder(8, input_feeding=True)),
    "mask at each position": (LSTMEncoder(8), LSTMDecoder(8, each_position=True)),
    "no input feeding": (LSTMEncoder(8, layers=2), LSTMDecoder(8, input_feeding=False)),
    "transformer": (TransformerEncoder(8, 1, 2, 8), TransformerDecoder(8, 2, 2, 8)),
    "copying": (LSTMEncoder(8), LSTMDecoder(8)),
}
BATCH = {
    "words": np.array([[3, 4, 5], [6, 3, 0]]),
    "tags": np.array([[0, 4, 0], [5, 0, 0]]),
    "copies": np.array([[4, 9, 10], [6, 10, 0]]),
    "target": np.array([[3, 4, 5, END], [6, 6, END, 0]]),
}


@pytest.fixture(scope="module", params=NETWORKS)
def apply(request):
    copying = request.param == "copying"
    model = Seq2Seq(*NETWORKS[request.param], num_words=7, num_tokens=9, size=8, copying=copying)
    shapes = jax.eval_shape(model.init, jax.random.key(0), BATCH)
    normal = np.random.default_rng(0).normal
    params = jax.tree.map(lambda x: jax.numpy.asarray(normal(0, 0.5, x.shape)), shapes)
    return functools.partial(model.apply, params)


def test_stepping_gives_the_logits_of_training(apply):
    expected, _ = jax.jit(apply)(BATCH)
    memory, state = jax.jit(lambda: apply(BATCH, 6, method="start"))()
    step, previous = jax.jit(functools.partial(apply, method="step")), np.full(2, END)
    for position, tokens in enumerate(BATCH["target"].T):
        logits, state = step(memory, state, previous, position)
        assert_allclose(logits, expected[:, position], atol=1e-4)
        previous = tokens


def test_padding_changes_nothing(apply):
    logits, attention = jax.jit(apply)({k: np.pad(v, ((0, 1), (0, 2))) for k, v in BATCH.items()})
    expected, _ = jax.jit(apply)(BATCH)
    assert_allclose(logits[:2, :4, : expected.shape[-1]], expected, atol=1e-4)
    assert not attention[1, :, 2:].any()
    assert np.isfinite(logits).all()


def test_tags_reach_the_output(apply):
    untagged = {**BATCH, "tags": np.zeros_like(BATCH["tags"])}
    assert not np.allclose(jax.jit(apply)(BATCH)[0], jax.jit(apply)(untagged)[0], atol=1e-3)
