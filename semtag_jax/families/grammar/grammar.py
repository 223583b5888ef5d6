"""A set of rules with their alphabet, and the numbers by which the model knows them."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Mapping
from typing import Self

from data_pipeline.formalisms.formalism import NUMBER
from semtag_jax.families.grammar.rules import Alphabet, Production, RuleTree

# The place of the rule that covers a whole question. Every other place is a gap of some rule.
ROOT = 0


@dataclasses.dataclass(frozen=True)
class InducedGrammar:
    """All that is learned without gradients.

    Attributes:
        alphabet: The letters that the rules are written in.
        rules: Those that were induced.
        twins: The rules that are added for one question, each with the rule that it is scored as.
    """

    alphabet: Alphabet
    rules: tuple[Production, ...]
    twins: Mapping[Production, Production] = dataclasses.field(default_factory=dict)

    @functools.cached_property
    def numbers(self) -> dict[Production, int]:
        """The number of each rule that a derivation may use."""
        numbers = {rule: number for number, rule in enumerate(self.rules)}
        return numbers | {rule: numbers[like] for rule, like in self.twins.items()}

    @functools.cached_property
    def first_places(self) -> list[int]:
        """The place of each rule's first gap, and at the end the number of places."""
        return list(itertools.accumulate((rule.gaps for rule in self.rules), initial=ROOT + 1))

    def choices(self, tree: RuleTree) -> list[tuple[int, int]]:
        """Returns each place in a derivation, with the number of the rule that fills it."""
        return [(ROOT, self.numbers[tree.rule])] + [
            (place, self.numbers[child.rule])
            for node in tree.nodes()
            for place, child in enumerate(node.children, self.first_places[self.numbers[node.rule]])
        ]

    def with_numerals(self, words: Iterable[str]) -> Self:
        """Returns the grammar with a rule that copies each new numeral, if it copies others."""
        numerals = [word for word in words if NUMBER.fullmatch(word)]
        if not (numerals and self._copying):
            return self
        alphabet = self.alphabet.extended(numerals)
        sources = {rule.source for rule in self.rules}
        rules = (alphabet.pair([numeral], [numeral]) for numeral in numerals)
        twins = {rule: self._copying for rule in rules if rule.source not in sources}
        return dataclasses.replace(self, alphabet=alphabet, twins=twins)

    @functools.cached_property
    def _copying(self) -> Production | None:
        """The first rule such as ⟨17, 17⟩, if there is one."""
        for rule in self.rules:
            words = " ".join(self.alphabet.decode(rule.source))
            if rule.source == rule.target and NUMBER.fullmatch(words):
                return rule
        return None
