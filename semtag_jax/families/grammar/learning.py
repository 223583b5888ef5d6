"""Learns a grammar from instances, and finds the derivations that its model is trained on."""

import collections
import contextlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from data_pipeline.batches import Instance
from data_pipeline.entities.markers import Marker
from data_pipeline.sampling import evenly_spaced
from semtag_jax.families.grammar import chart, induction
from semtag_jax.families.grammar.boundaries import Boundaries
from semtag_jax.families.grammar.grammar import InducedGrammar
from semtag_jax.families.grammar.rules import Alphabet, Rule, Subtree
from semtag_jax.families.grammar.work import OutOfWorkError, Work

_MOST_PAIRS = 3000
_MOST_TREES = 300
_MOST_DERIVATIONS = 16
# Induction may take so many steps, and so may finding the derivations.
_STEPS = 40_000_000


class Learned(NamedTuple):
    """A grammar, and some derivations for each sampled pair that it derives."""

    grammar: InducedGrammar
    forests: list[list[Subtree]]
    sampled: int


def learn(train: Sequence[Instance]) -> Learned:
    """Gives the same result for the same pairs, whatever the seed and the machine."""
    alphabet = Alphabet.of(text for pair in train for text in (pair.words, pair.tokens))
    markers = {word: token for pair in train for token, word in pair.markers}
    trees = (pair.meaning for pair in evenly_spaced(train, _MOST_TREES) if pair.meaning)
    pairs = induction.sample((alphabet.pair(p.words, p.tokens) for p in train), _MOST_PAIRS)
    given = {word: alphabet.pair([word], [token]) for word, token in markers.items()}
    rules = induction.induce(
        [*given.values(), *pairs], Boundaries.learn(trees, alphabet), Work(_STEPS)
    )
    firsts = {word: token for word, token in markers.items() if Marker.of(word).number == 0}
    grammar = InducedGrammar(alphabet, tuple(rules), firsts)
    twins = grammar.with_markers(markers).twins
    rules = [rule for rule in rules if twins.get(rule, rule) == rule]
    grammar = InducedGrammar(alphabet, tuple(rules), firsts).with_markers(markers)
    return Learned(grammar, forests(grammar, pairs, Work(_STEPS)), len(pairs))


def forests(grammar: InducedGrammar, pairs: Sequence[Rule], work: Work) -> list[list[Subtree]]:
    """Returns some derivations for each pair that has any, until the work runs out."""
    found = []
    with contextlib.suppress(OutOfWorkError):
        for pair in pairs:
            if trees := chart.derivations(grammar.numbers, pair, work, _MOST_DERIVATIONS):
                found.append(trees)
    return found


def counted_scores(
    grammar: InducedGrammar, forests: Sequence[Sequence[Subtree]]
) -> Float[np.ndarray, "places rules"]:
    """Returns log p(rule | place) by counting, which needs no training and no latent states."""
    counts = np.full((grammar.first_places[-1], len(grammar.rules)), 0.1 / len(grammar.rules))
    for trees in forests:
        for tree in trees:
            for choice in grammar.choices(tree):
                counts[choice] += 1 / len(trees)
    return np.log(counts / counts.sum(axis=1, keepdims=True))
