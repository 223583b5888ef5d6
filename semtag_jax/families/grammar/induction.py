"""Induces rules in rounds, from the plainest pairs to the longest.

A round takes the next pairs that the rules do not derive, adds each as a rule, and compresses the
grammar. It then drops the rules that no pair needs, which undoes most wrong guesses.
"""

import collections
import dataclasses
import itertools
import zlib
from collections.abc import Iterable, Sequence, Set

from data_pipeline.sampling import evenly_spaced
from semtag_jax.families.grammar import chart, compression
from semtag_jax.families.grammar.boundaries import Boundaries
from semtag_jax.families.grammar.rules import Production, RuleTree
from semtag_jax.families.grammar.work import OutOfWorkError, Work

_SIGHTINGS = 5


def sample(
    pairs: Iterable[Production], size: int, dispensable: Set[str] = frozenset()
) -> list[Production]:
    """Returns up to `size` distinct pairs of all lengths, and the first few with each word.

    The plainest come first: those that repeat the fewest words, and then the shortest. No pair is
    added just for a word that is `dispensable`.
    """

    def difficulty(pair: Production) -> tuple[int, int, int]:
        text = pair.source + pair.target
        mixed = zlib.crc32(text.encode(errors="surrogatepass"))  # Files are often sorted.
        return len(pair.source) - len(set(pair.source)), len(text), mixed

    ordered = sorted(dict.fromkeys(pairs), key=difficulty)
    chosen = {*ordered[: size // 4], *evenly_spaced(ordered[size // 4 :], size - size // 4)}
    counts = collections.Counter[str]()
    for pair in ordered:
        if rare := [word for word in set(pair.source) - dispensable if counts[word] < _SIGHTINGS]:
            chosen.add(pair)
            counts.update(rare)
    return [pair for pair in ordered if pair in chosen]


@dataclasses.dataclass
class Induction:
    """One greedy search, which can go on with more pairs.

    Attributes:
        boundaries: Limits the inner rules.
        round_size: The most pairs that a round adds.
        rules: The grammar so far.
        trees: The last derivation that was found for each pair.
    """

    boundaries: Boundaries
    round_size: int
    rules: list[Production] = dataclasses.field(default_factory=list)
    trees: dict[Production, RuleTree] = dataclasses.field(default_factory=dict)
    _uses: dict[Production, set[Production]] = dataclasses.field(default_factory=dict)

    def extend(self, pairs: Sequence[Production], work: Work) -> bool:
        """Makes the rules derive some pairs, in order. Returns False if the work runs out first."""
        try:
            while batch := self._underived(pairs, work):
                self.rules = compression.compressed([*self.rules, *batch], self.boundaries, work)
                rules = dict.fromkeys(self.rules)
                for pair in [*self.trees, *batch]:
                    self._derives(rules, pair, work)
                self._prune(work)
            self._prune(work)
        except OutOfWorkError:
            return False
        return True

    def current_trees(self) -> dict[Production, RuleTree]:
        """Returns the derivations whose rules are all still in the grammar."""
        rules = set(self.rules)
        return {pair: tree for pair, tree in self.trees.items() if self._uses[pair] <= rules}

    def _underived(self, pairs: Iterable[Production], work: Work) -> list[Production]:
        rules = dict.fromkeys(self.rules)
        underived = (pair for pair in pairs if not self._derives(rules, pair, work))
        return list(itertools.islice(underived, self.round_size))

    def _prune(self, work: Work) -> None:
        """Drops each rule whose pairs can do without it, starting with the least used."""
        counts = collections.Counter(rule for used in self._uses.values() for rule in used)
        for rule in sorted(self.rules, key=lambda r: (counts[r], -compression.length(r))):
            work.spend((len(self._uses) + len(self.rules)) // 5)
            others = dict.fromkeys(other for other in self.rules if other != rule)
            users = [pair for pair, used in self._uses.items() if rule in used]
            if all(self._derives(others, pair, work) for pair in users):
                self.rules = list(others)

    def _derives(self, rules: dict[Production, None], pair: Production, work: Work) -> bool:
        work.spend(1)
        if pair in self._uses and self._uses[pair] <= rules.keys():
            return True
        if trees := chart.derivations(rules, pair, work):
            self.trees[pair] = trees[0]
            self._uses[pair] = {node.rule for node in trees[0].nodes()}
        return bool(trees)
