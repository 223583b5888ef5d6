"""A set of rules with their alphabet, and the numbers by which the model knows them."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Mapping
from typing import Self

from data_pipeline.entities.markers import Marker
from semtag_jax.families.grammar.rules import Alphabet, Rule, Subtree

# The place of the rule that covers a whole question. Every other place is a gap of some rule.
ROOT = 0


@dataclasses.dataclass(frozen=True)
class InducedGrammar:
    """All that is learned without gradients.

    Attributes:
        alphabet: The letters that the rules are written in.
        rules: Of each kind of entity marker, only the first has a rule here.
        markers: The token of each such first marker, such as {"city0": "'city0'"}.
        twins: The rules that `with_markers` adds, each with that of its kind's first marker.
    """

    alphabet: Alphabet
    rules: tuple[Rule, ...]
    markers: Mapping[str, str] = dataclasses.field(default_factory=dict)
    twins: Mapping[Rule, Rule] = dataclasses.field(default_factory=dict)

    @functools.cached_property
    def numbers(self) -> dict[Rule, int]:
        """The number of each rule that a derivation may use."""
        numbers = {rule: number for number, rule in enumerate(self.rules)}
        return numbers | {rule: numbers[first] for rule, first in self.twins.items()}

    @functools.cached_property
    def first_places(self) -> list[int]:
        """The place of each rule's first gap, and at the end the number of places."""
        return list(itertools.accumulate((rule.gaps for rule in self.rules), initial=ROOT + 1))

    def choices(self, tree: Subtree) -> list[tuple[int, int]]:
        """Returns each place in a derivation, with the number of the rule that fills it."""
        return [(ROOT, self.numbers[tree.rule])] + [
            (place, self.numbers[child.rule])
            for node in tree.nodes()
            for place, child in enumerate(node.children, self.first_places[self.numbers[node.rule]])
        ]

    def with_markers(self, words: Iterable[str]) -> Self:
        """Returns the grammar with a rule for each marker among some words, whatever its number.

        The model knows such a rule by the number of its kind's first marker.
        """
        firsts = {w: m._replace(number=0).word for w in words if (m := Marker.parse(w))}
        firsts = {word: first for word, first in firsts.items() if first in self.markers}
        if not firsts:
            return self
        tokens = {word: self.markers[first].replace(first, word) for word, first in firsts.items()}
        alphabet = self.alphabet.extended([*tokens, *tokens.values()])
        twins = {
            alphabet.pair([word], [tokens[word]]): alphabet.pair([first], [self.markers[first]])
            for word, first in firsts.items()
        }
        return dataclasses.replace(self, alphabet=alphabet, twins=twins)
