"""What the search chooses among: clauses, each with the tags that words may take for it."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from semtag_jax.families.clauses import query
from semtag_jax.families.clauses.query import Criterion, SqlTerm
from semtag_jax.families.clauses.schema import DatabaseSchema, SchemaColumn

# A word takes one tag of each list. So "cheapest" may stand for a column and for a direction.
NAMING_ROLES = (
    "rows",
    "select",
    "count",
    "aggregate",
    "group",
    "order",
    "filter",
    "test",
    "owner",
    "value",
)
OPERATING_ROLES = ("function", "operator", "direction", "grouping", "modifier")
ROLES = NAMING_ROLES + OPERATING_ROLES

_SENSES = {"COUNT": "count", "COUNT DISTINCT": "count", "SUM": "sum", "AVG": "average"}


@dataclasses.dataclass(frozen=True)
class Clause:
    """One part of a query that words may ask for.

    Attributes:
        slot: "select" for the head, and "also" for a further selection; "group", "order" or
            "limit"; "filter" for conditions on a value that is said, and "test" for others; "skip"
            for a value that is an ordinary word after all; or "through" for a relation that only
            the joins need.
        term: What it selects, groups by or orders by.
        conditions: Those of a "filter" or a "test".
        descends: Whether an "order" does.
        limit: The number of a "limit".
        anchor: The position of the word that says its value.
    """

    slot: str
    term: SqlTerm = dataclasses.field(default_factory=SqlTerm)
    conditions: tuple[Criterion, ...] = ()
    descends: bool = False
    limit: int | None = None
    anchor: int | None = None

    @property
    def tag(self) -> str:
        """What `Parse.tags` has for its words, such as "where:orders.total"."""
        keyword, _, subject = str(self).replace(" BY ", " ", 1).partition(" ")
        return f"{keyword.lower()}:{subject.replace(' ', '_')}" if subject else keyword.lower()

    def __str__(self) -> str:
        if self.conditions:
            term = self.conditions[0].term
            return f"HAVING {term}" if term.is_aggregate else f"WHERE {term}"
        keywords = {
            "select": "SELECT",
            "also": "SELECT",
            "group": "GROUP BY",
            "order": "ORDER BY",
            "through": "JOIN",
        }
        subject = self.term.relation if self.term.function == "ROWS" else self.term
        return f"{keywords[self.slot]} {subject}" if self.slot in keywords else "LIMIT"


class WordTag(NamedTuple):
    """A symbol in one of `ROLES`.

    A symbol is a sense such as "count", or a kind and a name: "column orders.total",
    "table orders", "role origin_id", or "expression" and some SQL that training shows.
    """

    role: str
    symbol: str

    @property
    def is_a_name(self) -> bool:
        """Whether its symbol is of the database, and no sense."""
        return self.symbol.startswith(("column ", "table ", "role ", "expression "))


class ClauseOption(NamedTuple):
    """A clause, the tags that it offers to words, and the names of its own features."""

    clause: Clause
    tags: tuple[WordTag, ...] = ()
    features: tuple[str, ...] = ()


def by_slot(options: Sequence[ClauseOption], start: int = 0) -> dict[str | int, list[int]]:
    """Returns the options of each slot, and of each value by its position, counted from `start`."""
    slots: dict[str | int, list[int]] = {}
    for place, (clause, _, _) in enumerate(options, start):
        slots.setdefault(clause.slot if clause.anchor is None else clause.anchor, []).append(place)
    return slots


def naming_tags(term: SqlTerm, role: str, schema: DatabaseSchema) -> Iterator[WordTag]:
    """Yields the tags for a term's columns and relation."""
    if not term.relation:
        return
    relation = schema.relations[term.relation]
    paths = [path for path in query.HOLE.findall(term.expression) if path in schema.columns]
    for path in dict.fromkeys(paths):
        yield WordTag(role, f"column {schema.columns[path].stored}")
    yield WordTag("owner" if paths else role, f"table {relation.table}")
    if relation.role:
        yield WordTag("owner" if paths and role != "filter" else role, f"role {relation.role}")
    if term.expression and not term.path:
        yield WordTag("modifier", f"expression {query.HOLE.sub('_', term.expression)}")


def function_tags(term: SqlTerm, schema: DatabaseSchema) -> Iterator[WordTag]:
    """Yields the tags for a term's function."""
    if term.function in _SENSES:
        yield WordTag("function", _SENSES[term.function])
    if term.function in ("MAX", "MIN"):
        yield WordTag("function", extreme(term, term.function == "MAX", schema))
    if term.function in ("COUNT", "COUNT DISTINCT", "DISTINCT"):
        yield WordTag("modifier", "distinct")
    if kind_of(term, schema) == "number":
        yield WordTag("function", "amount")


def subquery_tags(condition: Criterion, schema: DatabaseSchema) -> Iterator[WordTag]:
    """Yields the tags for what a condition's subquery computes, or else one for all of it."""
    functions = re.findall(r"\b(AVG|SUM|COUNT|MAX|MIN)\(", condition.operand)
    for function in functions:
        for _, sense in function_tags(
            dataclasses.replace(condition.term, function=function), schema
        ):
            yield WordTag("modifier", sense)
    if not (functions or condition.source):
        yield WordTag("modifier", f"expression {query.HOLE.sub('_', condition.operand)}")


def date_features(column: SchemaColumn, schema: DatabaseSchema) -> list[str]:
    """Returns the features of any clause that goes by a column of dates."""
    dates = (c for c in schema.columns.values() if c.relation == column.relation and c.is_dated)
    features = [f"dated by {column.path}", f"date nullable={column.nullable}"]
    return [*features, "first date of its table"] if column == next(dates) else features


def extreme(term: SqlTerm, is_high: bool, schema: DatabaseSchema) -> str:
    """Returns the sense that asks for one end of a term's values."""
    if kind_of(term, schema) == "date":
        return "latest" if is_high else "earliest"
    return "highest" if is_high else "lowest"


def kind_of(term: SqlTerm, schema: DatabaseSchema) -> str:
    """Returns the kind of a term's column, with "date" for a timestamp, or else "expression"."""
    if not (column := schema.columns.get(term.path or "")):
        return "expression" if term.expression else "rows"
    return "date" if column.is_dated else column.kind
