import itertools

import jax
import jax.numpy as jnp
import numpy as np
from numpy.testing import assert_allclose

from data_pipeline.batches.vocabulary import END, PAD, UNKNOWN
from semtag_jax.layers.beam import beam_search

# For each of two examples, the logits of the next token given the two before it.
TABLES = jnp.asarray(np.random.default_rng(1).normal(size=(2, 5, 5, 5)), jnp.float32)
LOG_PROBS = np.asarray(jax.nn.log_softmax(TABLES.at[..., [PAD, UNKNOWN]].set(-jnp.inf)))


def search(tables, beam_size, length, **options):
    def step(tables, before_previous, previous, position):
        logits = tables[jnp.arange(len(tables)), before_previous, previous]
        return jax.nn.log_softmax(logits.at[:, [PAD, UNKNOWN]].set(-jnp.inf)), previous

    state = jnp.full(len(tables), END)
    beams = beam_search(step, tables, state, beam_size=beam_size, length=length, **options)
    return jax.device_get(beams)


def test_a_wide_beam_finds_every_sequence_with_its_probability():
    beams = search(TABLES, beam_size=31, length=4)
    for example, (tokens, log_probs, finished) in enumerate(zip(*beams, strict=True)):
        expected = {}
        for body in (b for n in range(4) for b in itertools.product((3, 4), repeat=n)):
            ids = (END, END, *body, END)
            terms = (LOG_PROBS[example][ids[i : i + 3]] for i in range(len(body) + 1))
            expected[(*body, END) + (PAD,) * (3 - len(body))] = sum(terms)
        found = dict(zip(map(tuple, tokens[finished]), log_probs[finished], strict=True))
        assert found.keys() == expected.keys()
        assert_allclose([found[ids] for ids in expected], list(expected.values()), rtol=1e-5)
        assert list(log_probs) == sorted(log_probs, reverse=True)


def test_a_beam_of_one_is_greedy():
    for log_probs, (tokens,) in zip(LOG_PROBS, search(TABLES, 1, 6).tokens, strict=True):
        ids = [END, END]
        for _ in range(6):
            ids.append(PAD if END in ids[2:] else log_probs[ids[-2], ids[-1]].argmax())
        assert list(tokens) == ids[2:]


def test_a_decoder_that_never_ends_is_stopped_and_marked():
    beams = search(TABLES.at[..., END].set(-1e4), beam_size=2, length=7)
    assert not beams.finished.any()
    assert (beams.tokens > END).all()


def test_examples_that_step_in_groups_end_as_they_do_together():
    tables = TABLES.at[0, ..., END].add(-1e4).at[1, ..., END].add(3)  # Only one outlasts a round.
    together, apart = search(tables, 2, 11), search(tables, 2, 11, group_size=1)
    assert together.finished[:, 0].tolist() == apart.finished[:, 0].tolist() == [False, True]
    assert together.tokens.tolist() == apart.tokens.tolist()
    assert_allclose(together.log_probs, apart.log_probs, rtol=1e-6)
