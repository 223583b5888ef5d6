"""What the training queries do that no word asks for, each decided by their majority."""

import collections
import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self, TypeVar

from sqlglot import exp

from semtag_jax.families.clauses import query, sql_reader
from semtag_jax.families.clauses.joins import JoinTree
from semtag_jax.families.clauses.query import ClauseQuery, SqlTerm
from semtag_jax.families.clauses.schema import DatabaseSchema
from semtag_jax.families.clauses.sql_reader import SelectReader

# sqlglot does not keep whether an alias follows AS.
_JOIN = re.compile(r"(?i)\bJOIN\s+\S+\s+(AS\s+)?\w+\s+ON\b")
_Key = TypeVar("_Key")
_Choice = TypeVar("_Choice")


@dataclasses.dataclass(frozen=True)
class QueryStyle:
    """The habits of a user's queries.

    Attributes:
        listings: The columns that are shown for the rows of a table, by their names.
        headings: Those that are shown for a group that is one row of a table.
        group_keys: Those that such groups are made by.
        habits: Whether the queries do such things as "write ASC".
        aliases: The alias of each relation, and the name of each selected term that has one.
        wrappers: What surrounds each function where it is selected, such as `ROUND(⟦⟧, 2)`.
    """

    listings: Mapping[str, tuple[str, ...]]
    headings: Mapping[str, tuple[str, ...]]
    group_keys: Mapping[str, tuple[str, ...]]
    habits: Mapping[str, bool]
    aliases: Mapping[str, str]
    wrappers: Mapping[str, str]

    @classmethod
    def learn(
        cls,
        texts: Iterable[str],
        read: Sequence[tuple[SelectReader, ClauseQuery]],
        schema: DatabaseSchema,
    ) -> Self:
        """Takes the training queries as text, and those that could be read as clauses."""
        queries = [clauses for _, clauses in read]
        tables = {
            name: relation for name, relation in schema.relations.items() if not relation.role
        }
        labels = {name: (table.label or table.key or "*",) for name, table in tables.items()}
        listings = commonest(vote for q in queries for vote in _listing(q, schema))
        if commonest(("all", names == ("*",)) for names in listings.values()).get("all"):
            listings = dict.fromkeys(tables, ("*",)) | listings
        grouped = [(q, name) for q in queries if (name := grouped_relation(q, schema))]
        headings: list[tuple[str, tuple[str, ...]]] = []
        keys: list[tuple[str, tuple[str, ...]]] = []
        for clauses, relation in grouped:
            for votes, terms in ((headings, clauses.selected), (keys, clauses.groups)):
                if names := _names(terms, relation, schema):
                    votes.append((schema.relations[relation].table, names))
        habits = [vote for q in queries for vote in _habits_of_clauses(q, schema)]
        habits += [vote for reader, _ in read for vote in _habits_of_text(reader)]
        habits += [("write AS", bool(join[1])) for sql in texts for join in _JOIN.finditer(sql)]
        return cls(
            labels | listings,
            labels | commonest(headings),
            labels | commonest(keys),
            commonest(habits),
            commonest(vote for reader, _ in read for vote in _aliases(reader)),
            commonest(vote for reader, _ in read for vote in _wrappers(reader)),
        )

    def does(self, *habits: str, default: bool = False) -> bool:
        """Returns the answer for the first of some habits that training shows, for or against."""
        return next((self.habits[habit] for habit in habits if habit in self.habits), default)

    def shows_order_key(self, key: SqlTerm) -> bool:
        """Returns whether a list of rows has the column that it is ordered by."""
        return self.does(f"show order key of {key.relation}", "show order key")


def terms_of(names: Iterable[str], relation: str) -> list[SqlTerm]:
    """Returns the terms for the columns of a listing, a heading or a group's key."""
    return [
        SqlTerm("", name if name == "*" else f"⟦{relation}.{name}⟧", relation) for name in names
    ]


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


def outer_join_habit(clauses: ClauseQuery) -> str:
    """Returns the habit by which such a query keeps rows that join nothing, if it has no test."""
    is_best = clauses.limit is not None and clauses.order and clauses.order[0][1]
    return "keep unjoined " + (
        "rows" if not clauses.groups else "groups at the top" if is_best else "groups"
    )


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


def _aliases(reader: SelectReader) -> Iterator[tuple[str, str]]:
    for table in reader.select.find_all(exp.Table):
        if table.alias and table.parent_select is reader.select:
            yield reader.relations[table.alias.lower()], table.args["alias"].sql(reader.dialect)
    for item in reader.select.expressions:
        name = item.args["alias"].sql(reader.dialect) if item.alias else ""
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
