"""Connects the relations that a query names, along the keys that training queries prefer."""

import collections
import dataclasses
import functools
import heapq
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from semtag_jax.families.clauses.schema import ForeignKey

# What a key costs if no training query uses it, beyond the 1 that each join costs.
_UNUSED_COST = 1.5
# Going to a parent and on to another of its children pairs rows that are seldom related.
_TURNING_COST = 2.0


class JoinTree(NamedTuple):
    """The relation after FROM, and the keys of the joins in order."""

    root: str
    keys: tuple[ForeignKey, ...] = ()

    @property
    def relations(self) -> frozenset[str]:
        return frozenset([self.root, *(end for k in self.keys for end in (k.child, k.parent))])

    def repeats(self, relation: str) -> bool:
        """Returns whether the joins may give one row of a relation several times."""
        return len({key.parent for key in self.keys} - {relation}) < len(self.keys)

    def ancestors(self, relation: str) -> set[str]:
        """Returns a relation and all those of which each of its rows has just one row."""
        ancestors = {relation}
        for _ in self.keys:
            ancestors |= {key.parent for key in self.keys if key.child in ancestors}
        return ancestors

    def branches(self, relation: str) -> dict[ForeignKey, "JoinTree"]:
        """Returns each key by which a relation's row meets many rows, and the joins beyond it."""
        near = self.ancestors(relation)
        return {
            key: JoinTree(key.child, in_order(key.child, (k for k in self.keys if k != key)))
            for key in self.keys
            if key.parent in near and key.child not in near
        }


@dataclasses.dataclass(frozen=True, eq=False)
class Joiner:
    """Finds the joins of a query.

    Attributes:
        keys: The database's.
        trained: The joins of each training query.
    """

    keys: Sequence[ForeignKey]
    trained: Sequence[JoinTree]

    def tree(self, relations: frozenset[str]) -> JoinTree | None:
        """Returns joins that reach all the relations, or None if no keys connect them.

        They are the commonest in training that end in just those relations, if there are any.
        Otherwise they are the cheapest paths.
        """
        return self._cached_tree(relations)

    @functools.cached_property
    def _cached_tree(self) -> Callable[[frozenset[str]], JoinTree | None]:
        return functools.lru_cache(1 << 14)(self._tree)

    @functools.cached_property
    def _counts(self) -> collections.Counter[JoinTree]:
        return collections.Counter(self.trained)

    @functools.cached_property
    def _costs(self) -> dict[ForeignKey, float]:
        uses = collections.Counter(key for tree in self.trained for key in tree.keys)
        return {key: 1 + _UNUSED_COST / (1 + uses[key]) for key in self.keys}

    def _tree(self, relations: frozenset[str]) -> JoinTree | None:
        if len(relations) == 1:
            return JoinTree(min(relations))
        for tree, _ in self._counts.most_common():
            if leaves(tree.keys) <= relations <= tree.relations:
                return tree
        grown = [keys for start in sorted(relations) if (keys := self._grown(start, relations))]
        if not grown:
            return None
        keys = min(grown, key=self._cost)
        parents = {key.parent for key in keys}
        root = next(key.child for key in keys if key.child not in parents)
        return JoinTree(root, in_order(root, keys))

    def _cost(self, keys: Sequence[ForeignKey]) -> float:
        turns = len(keys) - len({key.parent for key in keys})
        return sum(self._costs[key] for key in keys) + _TURNING_COST * turns

    def _grown(self, start: str, relations: frozenset[str]) -> list[ForeignKey] | None:
        """Adds the path to the nearest relation that is missing, until none is."""
        keys: list[ForeignKey] = []
        reached = {start}
        while not relations <= reached:
            frontier = [(0.0, relation, list[ForeignKey]()) for relation in sorted(reached)]
            visited = set()
            while frontier and frontier[0][1] not in relations - reached:
                _, here, path = heapq.heappop(frontier)
                if here in visited:
                    continue
                visited.add(here)
                for key in self.keys:
                    there = {key.child: key.parent, key.parent: key.child}.get(here)
                    if there and there not in visited | reached:
                        longer = [*path, key]
                        heapq.heappush(frontier, (self._cost(keys + longer), there, longer))
            if not frontier:
                return None
            keys += frontier[0][2]
            reached |= JoinTree(start, tuple(keys)).relations
        return keys


def leaves(keys: Iterable[ForeignKey]) -> set[str]:
    """Returns the relations that only one of the keys touches."""
    counts = collections.Counter(end for key in keys for end in (key.child, key.parent))
    return {relation for relation, count in counts.items() if count == 1}


def in_order(root: str, keys: Iterable[ForeignKey]) -> tuple[ForeignKey, ...]:
    """Orders keys so that each adds one relation to those before it, and drops any that cannot."""
    pending, ordered, reached = list(keys), [], {root}
    while key := next((k for k in pending if (k.child in reached) != (k.parent in reached)), None):
        ordered.append(key)
        reached |= {key.child, key.parent}
    return tuple(ordered)
