import flax.linen as nn
import jax
import numpy as np
import pytest

from data_pipeline.batches.encoding import Instance, Vocabularies
from data_pipeline.batches.vocabulary import END
from semtag_jax.families.seq2seq import constraints
from semtag_jax.families.seq2seq.grammar import Grammar
from semtag_jax.layers import inference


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
    member = inference.Member(Repeater(), {}, rows)
    outputs = inference.decode([member], beam_size=2, max_length=max_length, batch_size=4)
    return [(len(best.ids), best.finished) for best, *_ in outputs]


def test_a_last_partial_batch_loses_no_example_and_keeps_the_order():
    counts = [9, 1, 5, 7, 2, 8, 3, 6, 4, 11]
    assert decode(counts, max_length=20) == [(count, True) for count in counts]


def test_only_max_length_caps_the_output():
    assert decode([3, 200, 600, 601], 600) == [(3, True), (200, True), (600, True), (600, False)]


def test_long_inputs_are_taken():
    assert decode([2], max_length=20, words=500) == [(2, True)]


def test_a_long_example_does_not_widen_the_batch_of_short_ones():
    rows = [{"words": np.ones(length, np.int32)} for length in (3, 300, 4, 5, 6, 20)]
    shapes = []
    inference.batched(lambda batch: shapes.append(batch["words"].shape) or batch, rows)
    assert shapes == [(32, 48), (1, 512)]


class Scripted(nn.Module):
    """Its parameters are the probabilities of END, "(", ")" and "x" at each position."""

    def start(self, batch, length):
        return batch["words"][:, 0], batch["words"][:, 0]

    def step(self, memory, state, previous, position):
        logits = jax.numpy.log(jax.numpy.pad(self.variables["params"]["p"][position], (2, 0)))
        return jax.numpy.tile(logits, (len(state), 1)), state


def scripted(*scripts, rules=None):
    rows = [{"words": np.array([3], np.int32)}]
    members = [inference.Member(Scripted(), {"params": {"p": np.array(p)}}, rows) for p in scripts]
    ((best,),) = inference.decode(members, beam_size=1, max_length=3, rules=rules)
    return best.ids.tolist(), pytest.approx(np.exp(best.log_prob), rel=1e-4)


def test_an_ensemble_searches_with_the_mean_of_its_members_probabilities():
    first, second = [[0, 0.6, 0, 0.4], [1, 0, 0, 0]], [[0, 0, 0.55, 0.45], [0.8, 0, 0, 0.2]]
    assert scripted(first) == ([3], 0.6)
    assert scripted(first, second) == ([5], 0.425 * 0.9)


def test_constraints_force_a_bracket_shut_and_keep_the_low_probability():
    vocabularies = Vocabularies.of([Instance(("a",), ("(", "x", ")"))])
    rules = constraints.automaton(Grammar(brackets={"(": ")"}), vocabularies)
    script = [[0, 1, 0, 0], [0.9, 0, 0.1, 0], [1, 0, 0, 0]]
    assert scripted(script) == ([3], 0.9)
    assert scripted(script, rules=rules) == ([3, 4], 0.1)
