"""Learns a `QueryStyle`. Each pair votes on the habits that its query shows."""

import collections
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from sqlglot import exp

from semtag_jax.families.clauses import assembly, printing, query, sql_reader
from semtag_jax.families.clauses.joins import JoinTree
from semtag_jax.families.clauses.query import ClauseQuery, SqlTerm
from semtag_jax.families.clauses.schema import DatabaseSchema
from semtag_jax.families.clauses.sql_reader import SelectReader
from semtag_jax.families.clauses.style import QueryStyle, outer_join_habit, repeating_habit

# sqlglot keeps neither whether an alias follows AS, nor whether a limit was written as TOP.
_JOIN = re.compile(r"(?i)\bJOIN\s+\S+\s+(AS\s+)?\w+\s+ON\b")
_LIMIT = re.compile(r"(?i)\b(LIMIT|TOP|FETCH)(?:\s+FIRST|\s+NEXT)?[\s(]+(?:\d|ROW)")
_LIMITS_OF_DIALECTS = {"tsql": "TOP", "teradata": "TOP", "oracle": "FETCH"}
_Key = TypeVar("_Key")
_Choice = TypeVar("_Choice")


def learn(
    texts: Sequence[str],
    read: Sequence[tuple[SelectReader, ClauseQuery]],
    schema: DatabaseSchema,
    dialect: str,
) -> QueryStyle:
    """Takes the training queries as text, and as clauses with the readers that found those."""
    readers, queries = [reader for reader, _ in read], [clauses for _, clauses in read]
    tables = {name: relation for name, relation in schema.relations.items() if not relation.role}
    labels = {name: (table.label or table.key or "*",) for name, table in tables.items()}
    listings = commonest(vote for q in queries for vote in _listing(q, schema))
    if _commonest_of((names == ("*",) for names in listings.values()), default=False):
        listings = dict.fromkeys(tables, ("*",)) | listings
    headings: list[tuple[str, tuple[str, ...]]] = []
    keys: list[tuple[str, tuple[str, ...]]] = []
    for clauses in queries:
        if relation := grouped_relation(clauses, schema):
            for votes, terms in ((headings, clauses.selected), (keys, clauses.groups)):
                if names := _names(terms, relation, schema):
                    votes.append((schema.relations[relation].table, names))
    habits = [vote for q in queries for vote in _habits_of_clauses(q, schema)]
    habits += [vote for reader in readers for vote in _habits_of_text(reader)]
    habits += [("write AS", bool(join[1])) for sql in texts for join in _JOIN.finditer(sql)]
    limits = (limit[1].upper() for sql in texts for limit in _LIMIT.finditer(sql))
    quoted = (
        sql_reader.written(name, dialect)
        for reader in readers
        for _, name in _stored_names(reader)
        if name.quoted
    )
    usual = exp.to_identifier("name", quoted=True).sql(dialect)
    return QueryStyle(
        listings=labels | listings,
        headings=labels | commonest(headings),
        group_keys=labels | commonest(keys),
        habits=commonest(habits),
        aliases=commonest(vote for reader in readers for vote in _aliases(reader)),
        wrappers=commonest(vote for reader in readers for vote in _wrappers(reader)),
        name_marks=_commonest_of((n[0] + n[-1] for n in quoted), default=usual[0] + usual[-1]),
        limit_keyword=_commonest_of(limits, default=_LIMITS_OF_DIALECTS.get(dialect, "LIMIT")),
    )


def commonest(votes: Iterable[tuple[_Key, _Choice]]) -> dict[_Key, _Choice]:
    """Returns the choice that has the most votes for each key, or in a tie the first.

    >>> commonest([("orders", "o"), ("orders", "x"), ("orders", "x")])
    {'orders': 'x'}
    """
    choices: dict[_Key, _Choice] = {}
    for (key, choice), _ in collections.Counter(votes).most_common():
        choices.setdefault(key, choice)
    return choices


def grouped_relation(clauses: ClauseQuery, schema: DatabaseSchema) -> str | None:
    """Returns the relation of which each group is one row, if there is one."""
    columns = [schema.columns[term.path] for term in clauses.groups if term.path]
    for column in columns:
        relation = schema.relations[column.relation]
        if column.name in (relation.key, relation.label):
            return relation.name
    referring = {(column.relation, column.name) for column in columns}
    return next((k.parent for k in clauses.joins if (k.child, k.column) in referring), None)


def _commonest_of(choices: Iterable[_Choice], default: _Choice) -> _Choice:
    return next((choice for choice, _ in collections.Counter(choices).most_common(1)), default)


def _names(terms: Iterable[SqlTerm], relation: str, schema: DatabaseSchema) -> tuple[str, ...]:
    plain = (term for term in terms if term.relation == relation and not term.function)
    return tuple(
        schema.columns[term.path].name if term.path else "*"
        for term in plain
        if term.path or term.expression == "*"
    )


def _listing(clauses: ClauseQuery, schema: DatabaseSchema) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yields a table and the selected columns, if the first of those tells its rows apart."""
    is_a_set = clauses.distinct and not clauses.joins
    if clauses.groups or is_a_set or any(term.is_aggregate for term in clauses.selected):
        return
    first, *others = clauses.selected
    relation = schema.relations[first.relation]
    ordered_by = [term for term, _ in clauses.order]
    names = _names([first, *(t for t in others if t not in ordered_by)], relation.name, schema)
    is_lookup = any(
        condition.operator == "="
        and _names([condition.term], relation.name, schema) in ((relation.key,), (relation.label,))
        for group in clauses.conditions
        for condition in group
    )
    if (
        names
        and not is_lookup
        and (len(names) > 1 or names[0] in (relation.key, relation.label, "*"))
    ):
        yield relation.table, names


def _habits_of_clauses(clauses: ClauseQuery, schema: DatabaseSchema) -> Iterator[tuple[str, bool]]:
    is_list = not any(term.is_aggregate for term in clauses.selected)
    if clauses.order:
        key = clauses.order[0][0]
        yield "break ties", len(clauses.order) > 1
        if clauses.groups and key.is_aggregate:
            yield "show ranked measure", not is_list
            if clauses.limit == 1:
                yield "show best measure", not is_list
        elif is_list and key != clauses.selected[0]:
            yield "show order key", key in clauses.selected
            yield f"show order key of {key.relation}", key in clauses.selected
    elif any(c.term.is_aggregate for group in clauses.conditions for c in group):
        yield "show tested measure", not is_list
    if clauses.groups and not is_list:
        yield "put measure first", clauses.selected[0].is_aggregate
    if clauses.joins and not clauses.conditions:
        yield outer_join_habit(clauses), clauses.is_outer
    tree = JoinTree(clauses.root, clauses.joins)
    if is_list and not clauses.groups and tree.repeats(clauses.selected[0].relation):
        yield "merge repeated rows", clauses.distinct
    for term in clauses.selected:
        if assembly.is_skewed(term, tree, schema):
            yield repeating_habit(term), not clauses.distinct


def _habits_of_text(reader: SelectReader) -> Iterator[tuple[str, bool]]:
    select = reader.select
    tables = [table for table in select.find_all(exp.Table) if table.parent_select is select]
    size = "joined" if len(tables) > 1 else "single"
    yield f"alias {size} tables", bool(tables[0].alias)
    if size == "single" and (column := select.find(exp.Column)):
        yield "qualify single tables", bool(column.table)
    for join in select.args.get("joins") or []:
        yield "write INNER", join.kind == "INNER"
        test = join.args.get("on")
        if isinstance(test, exp.EQ) and isinstance(test.this, exp.Column):
            relation = reader.relations.get(test.this.table.lower())
            is_child = any((k.child, k.column) == (relation, test.this.name) for k in reader.keys)
            yield "put child first", is_child
    for key in select.find_all(exp.Ordered):
        if not key.args.get("desc"):
            yield "write ASC", key.args.get("desc") is False
    for test in select.find_all(exp.Exists, exp.In):
        if test.find(exp.Select):
            yield "write EXISTS", isinstance(test, exp.Exists)
    for test in select.find_all(exp.Like, exp.ILike):
        yield "write ILIKE", isinstance(test, exp.ILike)
    for test in select.find_all(exp.EQ):
        if (tested := reader.column(test.this)) and tested.flags == (1, 0):
            yield "write TRUE", isinstance(test.expression, exp.Boolean)
    for kind, name in _stored_names(reader):
        if not printing.needs_quotes(name.name):
            yield f"quote {kind}", name.quoted


def _aliases(reader: SelectReader) -> Iterator[tuple[str, str]]:
    for table in reader.select.find_all(exp.Table):
        if table.alias and table.parent_select is reader.select:
            alias = sql_reader.written(table.args["alias"], reader.dialect)
            yield reader.relations[table.alias.lower()], alias
    for item in reader.select.expressions:
        name = sql_reader.written(item.args["alias"], reader.dialect) if item.alias else ""
        yield f"term {reader.term(item)}", name


def _wrappers(reader: SelectReader) -> Iterator[tuple[str, str]]:
    for item in reader.select.expressions:
        whole = item.unalias().copy()
        if isinstance(core := sql_reader.core(whole), exp.AggFunc):
            core.replace(exp.var(query.SUBJECT))
            is_wrapped = core is not whole and not whole.find(exp.Column)
            yield (
                reader.term(item).function,
                whole.sql(reader.dialect) if is_wrapped else query.SUBJECT,
            )


def _stored_names(reader: SelectReader) -> Iterator[tuple[str, exp.Identifier]]:
    """Yields "tables" or "columns" with each such name. SQLite's texts in double quotes are not."""
    for table in reader.select.find_all(exp.Table):
        if isinstance(table.this, exp.Identifier):
            yield "tables", table.this
    for column in reader.select.find_all(exp.Column):
        if sql_reader.is_column_of(column, reader.schema):
            yield "columns", column.this
