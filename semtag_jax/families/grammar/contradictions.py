"""Finds the pairs that contradict the rules which the others follow, as a wrong label does.

Induction derives every pair, so it gives such a pair a rule of its own, such as ⟨turn left then,
2⟩. That rule would then apply to other questions.
"""

import collections
import contextlib
import dataclasses
from collections.abc import Iterator, Mapping, Sequence

from semtag_jax.families.grammar import search
from semtag_jax.families.grammar.grammar import InducedGrammar
from semtag_jax.families.grammar.rules import Production, RuleTree
from semtag_jax.families.grammar.work import OutOfWorkError, Work

# Where more of the pairs than this contradict the rules, it is the rules that are wrong.
_MOST_CONTRADICTING = 0.15

# Some derivations of each pair.
Forests = Mapping[Production, Sequence[RuleTree]]


def find(grammar: InducedGrammar, forests: Forests, work: Work) -> dict[Production, str]:
    """Returns each pair that needs a rule of its own, if the shared rules give it another meaning.

    That meaning, which must be well typed, is returned with it. A pair with a new word has none.
    """
    meanings: dict[Production, str] = {}
    # Two wrong pairs may share a rule, which is the second one's own once the first has gone.
    with contextlib.suppress(OutOfWorkError):
        while more := dict(_contradicting(grammar, forests, work)):
            meanings |= more
            forests = {pair: trees for pair, trees in forests.items() if pair not in more}
    share = len(meanings) / max(len(meanings) + len(forests), 1)
    return meanings if share <= _MOST_CONTRADICTING else {}


def without(
    grammar: InducedGrammar, forests: Forests, pairs: Mapping[Production, str]
) -> InducedGrammar:
    """Returns the grammar less the rules that only some pairs use."""
    theirs = _rules([tree for pair in pairs for tree in forests[pair]])
    needed = _rules([tree for pair in forests if pair not in pairs for tree in forests[pair]])
    needless = theirs.difference(needed, grammar.copies)
    return dataclasses.replace(grammar, rules=tuple(r for r in grammar.rules if r not in needless))


def _contradicting(
    grammar: InducedGrammar, forests: Forests, work: Work
) -> Iterator[tuple[Production, str]]:
    users = collections.Counter(rule for trees in forests.values() for rule in _rules(trees))
    shared = {rule for rule, count in users.items() if count > 1}
    shared.update(grammar.copies)
    lone = {rule for rule in grammar.rules if rule not in shared}
    regular = {
        pair: [tree for tree in trees if lone.isdisjoint(_rules([tree]))]
        for pair, trees in forests.items()
    }
    trees = [tree for trees in regular.values() for tree in trees]
    trusted = InducedGrammar(grammar.alphabet, tuple(r for r in grammar.rules if r in shared))
    if not (trees and trusted.rules):
        return
    work.spend(20 * len(trees))
    trusted, scores = trusted.typed(trees), trusted.counted_scores(trees)
    for pair in (pair for pair in forests if not regular[pair]):
        for meaning, _, tree in search.meanings(trusted, scores, pair.source, work, width=1):
            if meaning != pair.target and not trusted.misfit(tree):
                yield pair, meaning


def _rules(trees: Sequence[RuleTree]) -> set[Production]:
    return {node.rule for tree in trees for node in tree.nodes()}
