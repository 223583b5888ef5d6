"""Short names for the columns that a query reaches by joins.

A route is a chain of joins from a query's first table. A name is a column, after just enough of
the tables and columns on the way to tell its route from the usual one: `ORIGIN TOWN_NAME`.
"""

import collections
import dataclasses
import functools
import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from data_pipeline.formalisms.sql.compact import syntax
from data_pipeline.formalisms.sql.compact.syntax import Column, Item, Items

# A join is always named if another between the same tables is at least this common beside it.
_RIVAL_SHARE = 0.1
_MAX_HINTS = 3
_PRIME = "'"


class Join(NamedTuple):
    """The join `table.column = target.key`, walked towards `target`."""

    table: str
    column: str
    key: str
    target: str

    @classmethod
    def between(cls, here: Column, there: Column) -> Self:
        return cls(syntax.table_of(here.alias), here.name, there.name, syntax.table_of(there.alias))

    @property
    def target_table(self) -> str:
        return self.target.rstrip(_PRIME)

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys([self.column, self.key, self.target]))

    def again(self) -> Self:
        """Returns the same join to a further copy of the table: STOP', then STOP''."""
        return self._replace(target=self.target + _PRIME)


Route = tuple[Join, ...]
# A route and a column at its end, or "" for the table itself.
RoutedColumn = tuple[Route, str]


@dataclasses.dataclass(frozen=True)
class JoinGraph:
    """Each join of the training queries with its count, and each (table, column)."""

    steps: tuple[tuple[Join, int], ...]
    columns: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, queries: Iterable[Items]) -> Self:
        items = [item for query in queries for item in syntax.flatten(query)]
        steps = collections.Counter(Join.between(*join) for join in syntax.equalities(items))
        columns = {(syntax.table_of(c.alias), c.name) for c in items if isinstance(c, Column)}
        return cls(tuple(sorted(steps.items())), tuple(sorted(columns)))

    @functools.cached_property
    def tables(self) -> frozenset[str]:
        return frozenset(table for table, _ in self.columns)

    def knows(self, item: Item) -> bool:
        """Returns whether an item is a table or a column, of which names are made."""
        return isinstance(item, str) and item.rstrip(_PRIME) in self._words

    @functools.lru_cache(maxsize=4096)  # noqa: B019
    def find(self, root: str, name: tuple[str, ...]) -> RoutedColumn | None:
        """Returns the likeliest place that a name can mean, if there is one."""
        *hints, last = name
        if tables := {table for table, column in self.columns if column == last}:
            routes = self._routes(root, hints)
            return next(((route, last) for table, route in routes if table in tables), None)
        return next(((route, "") for _, route in self._routes(root, name)), None)

    @functools.lru_cache(maxsize=4096)  # noqa: B019
    def name(self, root: str, place: RoutedColumn) -> tuple[str, ...] | None:
        """Returns the shortest name that `find` takes to this place, if there is one."""
        route, column = place
        passed = [(word, word in self._always_named(step)) for step in route for word in step.words]
        last = column or passed.pop()[0]
        optional = [i for i, (_, always) in enumerate(passed) if not always][::-1]
        for size in range(_MAX_HINTS + 1):
            for chosen in itertools.combinations(optional, size):
                hints = (word for i, (word, always) in enumerate(passed) if always or i in chosen)
                if self.find(root, name := (*hints, last)) == place:
                    return name
        return None

    def _routes(self, root: str, hints: Sequence[str]) -> Iterator[tuple[str, Route]]:
        """Yields each table's likeliest route that passes the hints in order, likeliest first.

        This is Dijkstra's search, with the costs −log p of a random walk along the training
        joins. A step to a hinted table is free, so that even a rare route has a name.
        """
        pending: list[tuple[float, int, Route, str, int]] = [(0.0, 0, (), root, 0)]
        seen = set()
        while pending:
            cost, length, route, table, passed = heapq.heappop(pending)
            if (table, passed) in seen:
                continue
            seen.add((table, passed))
            if passed == len(hints):
                yield table, route
            exits = self._exits[table]
            for step, count in exits.items():
                ahead, total = passed, cost + math.log(exits.total() / count)
                for word in step.words:
                    if ahead < len(hints) and word == hints[ahead].rstrip(_PRIME):
                        if word == step.target:
                            step, total = step._replace(target=hints[ahead]), cost
                        ahead += 1
                heapq.heappush(
                    pending, (total, length + 1, (*route, step), step.target_table, ahead)
                )

    def _always_named(self, step: Join) -> set[str]:
        """Returns what tells a join from its rivals, as origin from destination, or its copies."""
        exits, first = self._exits[step.table], step._replace(target=step.target_table)
        common = (rival for rival, count in exits.items() if count >= _RIVAL_SHARE * exits[first])
        rivals = (rival for rival in common if rival.target == first.target and rival != first)
        forks = {step.key if rival.column == step.column else step.column for rival in rivals}
        return forks if step == first else {*forks, step.target}

    @functools.cached_property
    def _exits(self) -> dict[str, collections.Counter[Join]]:
        exits: dict[str, collections.Counter[Join]] = collections.defaultdict(collections.Counter)
        for step, count in self.steps:
            exits[step.table][step] = count
        return exits

    @functools.cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(itertools.chain.from_iterable(self.columns))


@dataclasses.dataclass(frozen=True)
class Scope:
    """The aliases of one query that its compact form leaves out.

    They form a tree of joins: each has one route from the table `root`, and each route one alias.
    """

    root: str
    aliases: dict[Route, str] = dataclasses.field(default_factory=dict)
    routes: dict[str, Route] = dataclasses.field(default_factory=dict)

    def add(self, route: Route, alias: str) -> None:
        self.aliases[route], self.routes[alias] = alias, route

    def join(self, alias: str) -> Items:
        """Returns the condition that ends an alias's route, with its greater side first."""
        route = self.routes[alias]
        sides = Column(self.aliases[route[:-1]], route[-1].column), Column(alias, route[-1].key)
        return [max(sides), "=", min(sides)]

    def needs(self, items: Items) -> set[str]:
        """Returns the aliases that must be joined to reach the items' columns."""
        columns = (item for item in syntax.own(items) if isinstance(item, Column))
        routes = (self.routes.get(column.alias, ()) for column in columns)
        return {self.aliases[route[: n + 1]] for route in routes for n in range(len(route))}
