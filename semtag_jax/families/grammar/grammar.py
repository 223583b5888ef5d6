"""A set of rules with their alphabet, and the numbers by which the model knows them."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np
from jaxtyping import Float

from data_pipeline.formalisms.formalism import NUMBER
from semtag_jax.families.grammar.rules import Alphabet, Production, RuleTree

# The place of the rule that covers a whole question. Every other place is a gap of some rule.
ROOT = 0


@dataclasses.dataclass(frozen=True)
class InducedGrammar:
    """All that is learned without gradients.

    Attributes:
        alphabet: The letters that the rules are written in.
        rules: Those that were induced. The first that copies a numeral, such as ⟨17, 17⟩, also
            stands for the copy of each numeral that has no rule.
        place_types: The type of each place, as `typed` finds them.
        rule_types: The type of each rule. A place or a rule without one fits anything.
    """

    alphabet: Alphabet
    rules: tuple[Production, ...]
    place_types: tuple[int | None, ...] = ()
    rule_types: tuple[int | None, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        """How many places and rules there are."""
        return self._first_places[-1], len(self.rules)

    def number(self, rule: Production) -> int:
        """Returns the number of one of the rules that `rules_for` gives."""
        return self._numbers[rule] if rule in self._numbers else self._numbers[self.copies[0]]

    def places(self, rule: Production) -> range:
        """Returns the places of a rule's gaps."""
        number = self.number(rule)
        return range(self._first_places[number], self._first_places[number + 1])

    @functools.cached_property
    def copies(self) -> list[Production]:
        """The rules that copy a numeral."""
        numerals = self.alphabet.numerals
        return [rule for rule in self.rules if rule.source == rule.target in numerals]

    def with_numerals(self, words: Iterable[str]) -> Self:
        """Returns the grammar with a letter for each numeral among some words."""
        new = [w for w in words if NUMBER.fullmatch(w) and w not in self.alphabet.entries]
        return dataclasses.replace(self, alphabet=self.alphabet.extended(new)) if new else self

    def rules_for(self, source: str) -> list[Production]:
        """Returns the rules, with one that copies each new numeral if they copy others."""
        numerals = self.alphabet.numerals.intersection(source) if self.copies else frozenset()
        return [*self.rules, *(Production(n, n) for n in sorted(numerals - self._sources))]

    def choices(self, tree: RuleTree) -> list[tuple[int, int]]:
        """Returns each place in a derivation, with the number of the rule that fills it."""
        return [(place, self.number(filler.rule)) for _, place, filler in self._fillers(tree)]

    def counted_scores(self, trees: Iterable[RuleTree]) -> Float[np.ndarray, "places rules"]:
        """Returns log p(rule | place) by counting, which needs no training."""
        counts = np.zeros(self.shape)
        for tree in trees:
            for choice in self.choices(tree):
                counts[choice] += 1
        counts += (counts.sum(axis=0) + 1) / (counts.sum() + len(self.rules))
        return np.log(counts / counts.sum(axis=1, keepdims=True))

    def typed(self, trees: Iterable[RuleTree]) -> Self:
        """Returns the grammar with the finest types under which some derivations are well typed.

        A rule has the type of every place that it fills. So if "box" follows both "grab" and
        "drop", then all that follows "grab" may follow "drop". All numerals have one type.
        """
        from scipy.sparse import coo_array, csgraph  # Prediction loads no SciPy.

        places, rules = self.shape
        choices = {choice for tree in trees for choice in self.choices(tree)}
        links = [(place, places + number) for place, number in choices]
        vertices = {vertex for link in links for vertex in link}
        links += itertools.pairwise(places + self.number(rule) for rule in self.copies)
        ends = np.array(links, int).reshape(-1, 2).T
        graph = coo_array((np.ones(len(links)), tuple(ends)), shape=(places + rules,) * 2)
        _, components = csgraph.connected_components(graph, directed=False)
        types = [int(c) if vertex in vertices else None for vertex, c in enumerate(components)]
        return dataclasses.replace(
            self, place_types=tuple(types[:places]), rule_types=tuple(types[places:])
        )

    def misfit(self, tree: RuleTree) -> tuple[RuleTree | None, RuleTree] | None:
        """Returns the first phrase that is not of its place's type, after any that it is in."""
        for parent, place, filler in self._fillers(tree) if self.rule_types else ():
            wanted, given = self.place_types[place], self.rule_types[self.number(filler.rule)]
            if wanted != given and None not in (wanted, given):
                return parent, filler
        return None

    def _fillers(self, tree: RuleTree) -> Iterator[tuple[RuleTree | None, int, RuleTree]]:
        """Yields the parent and the place of each node, and the node."""
        yield None, ROOT, tree
        for node in tree.nodes():
            for place, child in zip(self.places(node.rule), node.children, strict=True):
                yield node, place, child

    @functools.cached_property
    def _numbers(self) -> dict[Production, int]:
        return {rule: number for number, rule in enumerate(self.rules)}

    @functools.cached_property
    def _sources(self) -> frozenset[str]:
        return frozenset(rule.source for rule in self.rules)

    @functools.cached_property
    def _first_places(self) -> list[int]:
        """The place of each rule's first gap, and at the end the number of places."""
        return list(itertools.accumulate((rule.gaps for rule in self.rules), initial=ROOT + 1))
