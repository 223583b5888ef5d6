"""From SQL to a compact query, leaving out what `expansion` puts back."""

from data_pipeline.formalisms.sql.compact import syntax
from data_pipeline.formalisms.sql.compact.expansion import UNSORTED
from data_pipeline.formalisms.sql.compact.joins import Join, JoinGraph, Scope
from data_pipeline.formalisms.sql.compact.syntax import Column, Item, Items, Select


def shorten(items: Items, graph: JoinGraph) -> Items:
    """Drops each alias whose route has a name, with its join. The others stay as they are."""
    query = Select.of(items)
    scope = _scope(query, graph)

    def name(item: Item) -> Items:
        if isinstance(item, Column) and item.alias in scope.routes:
            return list(graph.name(scope.root, (scope.routes[item.alias], item.name)) or [item])
        return [shorten(item, graph) if isinstance(item, list) else item]

    dropped = [syntax.declaration(alias) for alias in scope.routes]
    sources = [source for source in query.sources if source not in dropped]
    sources = [[scope.root], *sources] if dropped else sources
    query = Select(query.head, sources, _unjoined(query.condition, scope), query.tail)
    return syntax.map_own(query.items(), name)


def _scope(query: Select, graph: JoinGraph) -> Scope:
    """Follows the joins outwards from the first table that the query mentions."""
    items = list(syntax.own(query.items()))
    correlated = set(syntax.words(syntax.subqueries(items)))
    declared = [str(s[-1]) for s in query.sources if s and s == syntax.declaration(s[-1])]
    free = [alias for alias in declared if alias not in correlated]
    if not free:
        return Scope("")
    mentioned = (item.alias for item in items if isinstance(item, Column))
    reached = [next((alias for alias in mentioned if alias in free), free[0])]
    scope = Scope(syntax.table_of(reached[0]))
    scope.add((), reached[0])
    joins = sorted(syntax.equalities(items))
    for alias in reached:
        for here, there in joins:
            if here.alias == alias and there.alias in free and there.alias not in reached:
                route = (*scope.routes[alias], Join.between(here, there))
                while route in scope.aliases:
                    route = (*route[:-1], route[-1].again())
                if graph.name(scope.root, (route, "")):
                    scope.add(route, there.alias)
                    reached.append(there.alias)
    return scope


def _unjoined(condition: Items, scope: Scope) -> Items:
    """Drops the joins. One that no filter beside it implies leaves the name of its table."""
    joins = {alias: scope.join(alias) for alias, route in scope.routes.items() if route}

    def as_table(conjunct: Items) -> Items:
        return next(([Column(a, "")] for a, join in joins.items() if join == conjunct), conjunct)

    def conjunction(conjuncts: list[Items]) -> list[Items]:
        if conjuncts == sorted(conjuncts, key=syntax.text):
            rest = [conjunct for conjunct in conjuncts if conjunct not in joins.values()]
            for alias, join in reversed(joins.items()):
                if join in conjuncts and alias not in scope.needs(syntax.filters(rest)):
                    rest.append(as_table(join))
            rest = _in_alias_order(rest, scope)
        else:
            rest = [UNSORTED, *map(as_table, conjuncts)]
        return [syntax.map_group(c, lambda group: _unjoined(group, scope)) for c in rest]

    return syntax.map_conjunctions(condition, conjunction)


def _in_alias_order(conjuncts: list[Items], scope: Scope) -> list[Items]:
    """Expansion sorts conjuncts, so their order here is free to give the aliases' numbers."""
    pending = [(c, _lowest_numbers(c, scope)) for c in sorted(conjuncts, key=_precedence)]
    ordered = []
    while pending:
        lowest = dict(sorted((n for _, numbers in pending for n in numbers.items()), reverse=True))
        ready = next((entry for entry in pending if entry[1].items() <= lowest.items()), pending[0])
        pending.remove(ready)
        ordered.append(ready[0])
    return ordered


def _precedence(conjunct: Items) -> tuple[bool, bool]:
    """Superlatives go first and brackets last, where `shorthand` can abbreviate them."""
    is_superlative = conjunct[-2:-1] == ["="] and syntax.is_query(conjunct[-1])
    return not is_superlative, syntax.is_group(conjunct)


def _lowest_numbers(conjunct: Items, scope: Scope) -> dict[tuple[str, bool], int]:
    """Returns each table's lowest alias number in this query and, apart, in the sub-queries."""
    numbers = {
        ((table, alias in scope.routes), int(alias.removeprefix(f"{table}alias")))
        for alias in (*scope.needs(conjunct), *syntax.words(syntax.subqueries(conjunct)))
        if (table := syntax.table_of(alias))
    }
    return dict(sorted(numbers, reverse=True))
