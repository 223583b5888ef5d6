"""Induces rules in rounds, from the plainest pairs to the longest.

A round takes the next pairs that the rules do not derive, adds each as a rule, and compresses the
grammar. It then drops the rules that no pair needs, which undoes most wrong guesses.
"""

import collections
import contextlib
import dataclasses
import itertools
import zlib
from collections.abc import Iterable, Sequence

from data_pipeline.sampling import evenly_spaced
from semtag_jax.families.grammar import chart, compression
from semtag_jax.families.grammar.boundaries import Boundaries
from semtag_jax.families.grammar.rules import Rule
from semtag_jax.families.grammar.work import OutOfWorkError, Work

# The search is greedy, so it is tried with each of these numbers of pairs in a round.
ROUND_SIZES = (25, 100, 300)
_SIGHTINGS = 5


def sample(pairs: Iterable[Rule], size: int) -> list[Rule]:
    """Returns up to `size` distinct pairs of all lengths, and the first few with each word.

    The plainest come first: those that repeat the fewest words, and then the shortest.
    """

    def difficulty(pair: Rule) -> tuple[int, int, int]:
        text = pair.source + pair.target
        mixed = zlib.crc32(text.encode(errors="surrogatepass"))  # Files are often sorted.
        return len(pair.source) - len(set(pair.source)), len(text), mixed

    ordered = sorted(dict.fromkeys(pairs), key=difficulty)
    chosen = {*ordered[: size // 4], *evenly_spaced(ordered[size // 4 :], size - size // 4)}
    counts = collections.Counter[str]()
    for pair in ordered:
        if rare := [word for word in set(pair.source) if counts[word] < _SIGHTINGS]:
            chosen.add(pair)
            counts.update(rare)
    return [pair for pair in ordered if pair in chosen]


def induce(
    pairs: Sequence[Rule],
    boundaries: Boundaries,
    work: Work,
    round_sizes: Sequence[int] = ROUND_SIZES,
) -> list[Rule]:
    """Returns the smallest grammar found for a `sample`.

    If the work runs out in the first search, the grammar derives only the earlier pairs.
    """
    grammars: list[list[Rule]] = []
    for size in round_sizes:
        search = _Search(work)
        with contextlib.suppress(OutOfWorkError):
            while batch := search.underived(pairs, size):
                search.add(batch, boundaries)
            search.prune()
        if work.left < 0 and grammars:
            break
        grammars.append(search.rules)
    return min(grammars, key=lambda rules: (len(rules), sum(map(compression.length, rules))))


@dataclasses.dataclass
class _Search:
    """The rules so far, and those in the last derivation that was found for each pair."""

    work: Work
    rules: list[Rule] = dataclasses.field(default_factory=list)
    uses: dict[Rule, set[Rule]] = dataclasses.field(default_factory=dict)

    def underived(self, pairs: Iterable[Rule], most: int) -> list[Rule]:
        rules = dict.fromkeys(self.rules)
        return list(itertools.islice((p for p in pairs if not self._derives(rules, p)), most))

    def add(self, pairs: Sequence[Rule], boundaries: Boundaries) -> None:
        self.rules = compression.compressed([*self.rules, *pairs], boundaries, self.work)
        rules = dict.fromkeys(self.rules)
        for pair in [*self.uses, *pairs]:
            self._derives(rules, pair)
        self.prune()

    def prune(self) -> None:
        """Drops each rule whose pairs can do without it, starting with the least used."""
        counts = collections.Counter(rule for used in self.uses.values() for rule in used)
        for rule in sorted(self.rules, key=lambda r: (counts[r], -compression.length(r))):
            self.work.spend((len(self.uses) + len(self.rules)) // 8)
            others = dict.fromkeys(other for other in self.rules if other != rule)
            users = [pair for pair, used in self.uses.items() if rule in used]
            if all(self._derives(others, pair) for pair in users):
                self.rules = list(others)

    def _derives(self, rules: dict[Rule, None], pair: Rule) -> bool:
        self.work.spend(1)
        if pair in self.uses and self.uses[pair] <= rules.keys():
            return True
        if trees := chart.derivations(rules, pair, self.work):
            self.uses[pair] = {node.rule for node in trees[0].nodes()}
        return bool(trees)
