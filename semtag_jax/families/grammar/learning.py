"""Induces a grammar from instances, and finds the derivations that its model is trained on."""

import contextlib
import itertools
from collections.abc import Sequence

from data_pipeline.batches import Instance
from data_pipeline.sampling import evenly_spaced
from semtag_jax.families.grammar import chart, contest, induction
from semtag_jax.families.grammar.boundaries import Boundaries
from semtag_jax.families.grammar.grammar import InducedGrammar
from semtag_jax.families.grammar.rules import Alphabet, Production, RuleTree
from semtag_jax.families.grammar.work import OutOfWorkError, Work

_MOST_PAIRS, _MOST_TREES, _MOST_DERIVATIONS = 3000, 300, 16
_ROUND_SIZES = (25, 100, 300)
# With nine searches, two finalists and their judging, all of this takes under 60 million steps.
_HEATS = (contest.Heat(1_000_000), contest.Heat(5_000_000))
_STEPS_TO_FINISH, _STEPS_TO_DERIVE = 25_000_000, 10_000_000


def induce(train: Sequence[Instance]) -> InducedGrammar:
    """Gives the same grammar for the same pairs, whatever the seed and the machine."""
    alphabet = Alphabet.of(text for pair in train for text in (pair.words, pair.tokens))
    pairs = _distinct(train, alphabet)
    trees = [pair.meaning for pair in evenly_spaced(train, _MOST_TREES) if pair.meaning]
    variants = Boundaries.learn(trees, alphabet).variants([pair.target for pair in pairs])
    best = contest.winner(alphabet, pairs, list(itertools.product(variants, _ROUND_SIZES)), _HEATS)
    best.induction.extend(induction.sample(pairs, _MOST_PAIRS), Work(_STEPS_TO_FINISH))
    return InducedGrammar(alphabet, tuple(best.induction.rules))


def forests(grammar: InducedGrammar, train: Sequence[Instance]) -> list[list[RuleTree]]:
    """Returns some derivations, or none, for each pair of a sample until the work runs out."""
    found, work = [], Work(_STEPS_TO_DERIVE)
    with contextlib.suppress(OutOfWorkError):
        for pair in induction.sample(_distinct(train, grammar.alphabet), _MOST_PAIRS):
            found.append(chart.derivations(grammar.rules, pair, work, _MOST_DERIVATIONS))
    return found


def _distinct(train: Sequence[Instance], alphabet: Alphabet) -> list[Production]:
    return list(dict.fromkeys(alphabet.pair(pair.words, pair.tokens) for pair in train))
