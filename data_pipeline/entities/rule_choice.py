"""Chooses the rules that serve each kind of entity, by which training constants they explain."""

import collections
from collections.abc import Container, Mapping, Sequence

from data_pipeline.entities import phrases, rules
from data_pipeline.entities.lattice import Constant
from data_pipeline.entities.rules import CASES, RuleUse
from data_pipeline.formalisms import Formalism, Leaf
from data_pipeline.values import Reader


def choose_rules(
    pairs: Sequence[tuple[Sequence[str], Mapping[Constant, Leaf]]],
    formalism: Formalism,
    vocabulary: Container[str],
    reader: Reader,
) -> list[RuleUse]:
    """Takes the rule that explains the most occurrences still unexplained, until none does."""
    explained: dict[tuple[str, str, str], set[tuple[int, Constant]]] = collections.defaultdict(set)
    for row, (words, gold) in enumerate(pairs):
        for match in rules.matches(words, vocabulary, reader) if gold else ():
            for constant, leaf in gold.items():
                if phrases.phrase_key(match.value) != phrases.phrase_key(leaf.phrase):
                    continue
                for case, recase in CASES.items():
                    if formalism.constant(recase(match.value), leaf) == leaf.token:
                        explained[match.rule, leaf.kind, case].add((row, constant))

    def merit(choice: tuple[str, str, str]) -> tuple[int, int, bool, int]:
        rule, _, case = choice
        # Quotes keep their case unless training says otherwise; a name takes that of its kind.
        verbatim = rule != rules.NAME and case == "typed"
        return len(explained[choice]), -rules.RULES.index(rule), verbatim, -list(CASES).index(case)

    uses = []
    while explained:
        rule, kind, case = best = max(explained, key=merit)
        covered = explained[best]
        uses.append(RuleUse(rule, kind, min(covered)[1].token, case))
        explained = {
            choice: rest
            for choice, occurrences in explained.items()
            if choice[:2] != (rule, kind) and (rest := occurrences - covered)
        }
    return uses
