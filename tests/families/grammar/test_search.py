import itertools

import jax.numpy as jnp
import numpy as np
import pytest

from semtag_jax.families.grammar import chart, model, search
from semtag_jax.families.grammar.grammar import InducedGrammar
from semtag_jax.families.grammar.rules import Alphabet, Production
from semtag_jax.families.grammar.work import Work

GRAMMAR = InducedGrammar(
    Alphabet(()),
    (Production("h", "H"), Production("s", "S"), Production("__", "01"), Production("__", "10")),
)


@pytest.fixture
def params():
    rng, shapes = np.random.default_rng(0), model.shapes(*GRAMMAR.shape)
    return {name: rng.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}


def test_a_meanings_score_is_the_sum_over_its_derivations(params):
    scores, expected = model.scores(params), {}
    for meaning in set(map("".join, itertools.permutations("HSH"))):
        trees = chart.derivations(GRAMMAR.rules, Production("hsh", meaning), Work(1e6), 100)
        totals = [sum(scores[choice] for choice in GRAMMAR.choices(tree)) for tree in trees]
        expected[meaning] = np.logaddexp.reduce(totals)
    found = search.meanings(GRAMMAR, scores, "hsh", Work(1e6), 10)
    assert {one.meaning: one.score for one in found} == pytest.approx(expected, abs=1e-4)
    assert found[0].meaning == max(expected, key=expected.get)


def test_training_and_prediction_give_the_same_scores(params):
    np.testing.assert_allclose(model.scores(params, jnp), model.scores(params), atol=1e-5)
