"""From a compact query back to SQL: aliases, joins and FROM lists return, and lists are sorted."""

import itertools

from data_pipeline.formalisms.sql.compact import syntax
from data_pipeline.formalisms.sql.compact.joins import JoinGraph, Route, Scope
from data_pipeline.formalisms.sql.compact.syntax import Column, Items, Select

# The first conjunct of a conjunction that stays in its order, and names each join by its table.
UNSORTED: Items = ["<unsorted>"]


def expand(items: Items, graph: JoinGraph) -> Items:
    """Numbers each table's aliases as they are first needed, a query's before its sub-queries'."""
    taken = set(syntax.words(items))

    def alias(scope: Scope, route: Route) -> str:
        for part in (route[:length] for length in range(len(route) + 1)):
            if part not in scope.aliases:
                table = part[-1].target_table if part else scope.root
                names = (f"{table}alias{number}" for number in itertools.count())
                scope.add(part, next(name for name in names if name not in taken))
                taken.add(scope.aliases[part])
        return scope.aliases[route]

    def resolve(scope: Scope, items: Items) -> Items:
        result: Items = []
        for is_name, group in itertools.groupby(items, graph.knows):
            run = list(group)
            if is_name and (place := graph.find(scope.root, tuple(map(str, run)))):
                result.append(Column(alias(scope, place[0]), place[1]))
            else:
                result += [resolve(scope, i) if syntax.is_bracket(i) else i for i in run]
        return result

    def expand_query(items: Items) -> Items:
        query, scope = Select.of(items), Scope("")
        match query.sources:
            case [[str(root)], *others] if root in graph.tables:
                alias(scope := Scope(root), ())
                parts = query.head, query.condition, query.tail
                head, condition, tail = (resolve(scope, part) for part in parts)
                sources = [*map(syntax.declaration, scope.routes), *others]
                query = Select(head, sources, condition, tail)
        query = Select.of(syntax.map_subqueries(query.items(), expand_query))
        sources = sorted(query.sources, key=syntax.text)
        condition = _joined(query.condition, scope, set())
        return Select(query.head, sources, condition, query.tail).items()

    return expand_query(items)


def _joined(condition: Items, scope: Scope, outer: set[str]) -> Items:
    """Gives each conjunction the joins that its filters need and no conjunction around it has."""

    def conjunction(conjuncts: list[Items]) -> list[Items]:
        needed = scope.needs(syntax.filters(conjuncts)) - outer
        result = [
            syntax.map_group(conjunct, lambda group: _joined(group, scope, outer | needed))
            for conjunct in conjuncts
            if conjunct != UNSORTED
        ]
        if UNSORTED in conjuncts:
            return [scope.join(alias) if (alias := _table(c, scope)) else c for c in result]
        filters = [conjunct for conjunct in result if not _table(conjunct, scope)]
        return sorted([*filters, *map(scope.join, needed)], key=syntax.text)

    return syntax.map_conjunctions(condition, conjunction)


def _table(conjunct: Items, scope: Scope) -> str:
    """Returns the alias in a conjunct that only names a table, and so asks for its join."""
    match conjunct:
        case [Column(alias, "")] if scope.routes.get(alias):
            return alias
    return ""
