"""The aliases of one query that its compact form leaves out."""

import dataclasses

from data_pipeline.formalisms.sql.compact import syntax
from data_pipeline.formalisms.sql.compact.joins import Route
from data_pipeline.formalisms.sql.compact.syntax import Column, Items


@dataclasses.dataclass(frozen=True)
class Scope:
    """A tree of joins: each alias has one route from the table `root`, and each route one alias."""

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
