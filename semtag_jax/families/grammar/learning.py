"""Induces a grammar from instances, and finds the derivations that its model is trained on."""

import collections
import contextlib
import itertools
import logging
from collections.abc import Mapping, Sequence

from data_pipeline.batches import Instance
from data_pipeline.sampling import evenly_spaced
from semtag_jax.families.grammar import chart, contradictions, induction, selection
from semtag_jax.families.grammar.boundaries import Boundaries
from semtag_jax.families.grammar.grammar import InducedGrammar
from semtag_jax.families.grammar.induction import Induction
from semtag_jax.families.grammar.lexicon import STAND_INS, FoldedPair
from semtag_jax.families.grammar.rules import Alphabet, Production, RuleTree
from semtag_jax.families.grammar.work import OutOfWorkError, Work

_MOST_PAIRS, _MOST_TREES, _MOST_DERIVATIONS = 3000, 300, 16
_ROUND_SIZES = (25, 100, 300)
# Nine searches, two of them again, and their scoring take under 24 million steps for each of two
# lexicons. With two passes that derive the pairs, all of this takes under 100 million.
_STAGES = (selection.Stage(1_000_000), selection.Stage(5_000_000))
_STEPS_TO_FINISH, _STEPS_TO_DERIVE, _STEPS_TO_CHECK = 25_000_000, 10_000_000, 5_000_000
# A numeral that fewer pairs say has no rule of its own, and is scored as a new one is.
_COMMON_NUMERAL = 5
_CONTRADICTIONS_SHOWN = 5

logger = logging.getLogger(__name__)


def induce(train: Sequence[Instance]) -> InducedGrammar:
    """Gives the same grammar for the same pairs, whatever the seed and the machine."""
    alphabet = Alphabet.of(text for pair in train for text in (pair.words, pair.tokens))
    pairs = _distinct(train, alphabet)
    meanings = [pair.meaning for pair in evenly_spaced(train, _MOST_TREES) if pair.meaning]
    variants = Boundaries.learn(meanings, alphabet).variants([pair.target for pair in pairs])
    searches = list(itertools.product(variants, _ROUND_SIZES))
    greedy, lexicon, *_ = selection.best_search(alphabet, pairs, searches, _STAGES)

    sample = _sample(pairs, alphabet)
    folded = [lexicon.fold(pair) for pair in sample]
    to_derive = selection.training_pairs(alphabet, [pair for pair, _ in folded], len(folded))
    greedy.extend(to_derive, Work(_STEPS_TO_FINISH))
    grammar = _with_numerals_pooled(InducedGrammar(alphabet, _unfolded(greedy, folded)), sample)

    derived = {pair: trees for pair, trees in _forests(grammar, sample).items() if trees}
    if wrong := contradictions.find(grammar, derived, Work(_STEPS_TO_CHECK)):
        _warn_of(wrong, alphabet)
        grammar = contradictions.without(grammar, derived, wrong)
    return grammar.typed(tree for pair in derived if pair not in wrong for tree in derived[pair])


def forests(grammar: InducedGrammar, train: Sequence[Instance]) -> list[list[RuleTree]]:
    """Returns some derivations, or none, for each pair of a sample until the work runs out."""
    sample = _sample(_distinct(train, grammar.alphabet), grammar.alphabet)
    return list(_forests(grammar, sample).values())


def _distinct(train: Sequence[Instance], alphabet: Alphabet) -> list[Production]:
    return list(dict.fromkeys(alphabet.pair(pair.words, pair.tokens) for pair in train))


def _sample(pairs: Sequence[Production], alphabet: Alphabet) -> list[Production]:
    """A numeral that its pair copies needs no rule, and so does not have to be in the sample."""
    uncopied = {word for pair in pairs for word in set(pair.source).difference(pair.target)}
    return induction.sample(pairs, _MOST_PAIRS, dispensable=alphabet.numerals - uncopied)


def _forests(
    grammar: InducedGrammar, pairs: Sequence[Production]
) -> dict[Production, list[RuleTree]]:
    trees, work = {}, Work(_STEPS_TO_DERIVE)
    with contextlib.suppress(OutOfWorkError):
        for pair in pairs:
            rules = grammar.rules_for(pair.source)
            trees[pair] = chart.derivations(rules, pair, work, _MOST_DERIVATIONS)
    return trees


def _unfolded(greedy: Induction, folded: Sequence[FoldedPair]) -> tuple[Production, ...]:
    """Returns a search's rules, with the words of each pair in place of the stand-ins."""
    rules = [rule for rule in greedy.rules if set(rule.source + rule.target).isdisjoint(STAND_INS)]
    trees = greedy.current_trees()
    for one in folded:
        rules += one.entries
        if tree := trees.get(one.pair):
            rules += (one.unfolded(node.rule) for node in tree.nodes())
    return tuple(dict.fromkeys(rules))


def _with_numerals_pooled(grammar: InducedGrammar, pairs: Sequence[Production]) -> InducedGrammar:
    """Keeps one of the rules that copy rare numerals, and puts it first to stand for them all."""
    said = collections.Counter(word for pair in pairs for word in set(pair.source))
    readings = collections.Counter(rule.source for rule in grammar.rules)
    rare = [
        r for r in grammar.copies if said[r.source] < _COMMON_NUMERAL and readings[r.source] < 2
    ]
    pooled = set(rare)
    others = (rule for rule in grammar.rules if rule not in pooled)
    return InducedGrammar(grammar.alphabet, (*rare[:1], *others))


def _warn_of(wrong: Mapping[Production, str], alphabet: Alphabet) -> None:
    examples = (
        f"\n  {alphabet.show(pair)}\n    the rules give: {' '.join(alphabet.decode(meaning))}"
        for pair, meaning in itertools.islice(wrong.items(), _CONTRADICTIONS_SHOWN)
    )
    logger.warning(
        "Left out %d of the pairs for contradicting the rules that the others follow. Correct a "
        "wrong label, or teach an exception with a second question that has it. For example:%s",
        len(wrong),
        "".join(examples),
    )
