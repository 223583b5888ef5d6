"""A query as clauses, with no aliases and no dialect.

Expressions are SQL text with holes, as in `⟦items.price⟧ * ⟦items.quantity⟧`. A user's text is
never a part of one: it stays in `Criterion.values` until the query is printed.
"""

import dataclasses
import functools
import re
from typing import Any

from semtag_jax.families.clauses.schema import ForeignKey, SchemaColumn

HOLE = re.compile("⟦(.*?)⟧")
# These holes stand for what is wrapped or compared, for its column and table, and for a value.
SUBJECT, OWN_COLUMN, OWN_TABLE, VALUE = "⟦⟧", "⟦@column⟧", "⟦@table⟧", "⟦@value⟧"

COMPARISONS = ("=", "!=", ">", ">=", "<", "<=")
OPPOSITES = {
    **{"=": "!=", "!=": "=", ">": "<=", "<=": ">", "<": ">=", ">=": "<"},
    **{"between": "not between", "contains": "not contains", "starts": "not starts"},
    **{"ends": "not ends", "null": "not null", "present": "absent"},
    **{"within": "not within", "before": "since", "since": "before"},
    **{"after": "until", "until": "after"},
}
# The wildcards before and after the text of each kind of LIKE pattern.
WILDCARDS = {"contains": ("%", "%"), "starts": ("", "%"), "ends": ("%", "")}
AGGREGATES = ("COUNT", "COUNT DISTINCT", "SUM", "AVG", "MIN", "MAX", "FORMULA", "MEASURE")


class InexpressibleError(Exception):
    """A pair has something that clauses cannot say. The message is a noun phrase for that."""


@dataclasses.dataclass(frozen=True, order=True)
class SqlTerm:
    """What a query selects, groups by, orders by or compares.

    Attributes:
        function: "" for the expression itself, "DISTINCT", one of `AGGREGATES`, or "ROWS" for
            the columns that stand for a relation's rows. "COUNT" counts those rows. "FORMULA" is
            an expression with aggregates of its own.
        expression: SQL with a hole for each column. "ROWS" and "COUNT" have none.
        relation: The relation that it is about.
    """

    function: str = ""
    expression: str = ""
    relation: str = ""

    @classmethod
    def of(cls, column: SchemaColumn, function: str = "") -> "SqlTerm":
        return cls(function, f"⟦{column.path}⟧", column.relation)

    @property
    def is_aggregate(self) -> bool:
        return self.function in AGGREGATES

    @property
    def action(self) -> str:
        """Its function as features name it."""
        return self.function or "plain"

    @functools.cached_property
    def path(self) -> str | None:
        """The `SchemaColumn.path` of its expression, if that is one column and no more."""
        paths = HOLE.findall(self.expression)
        return paths[0] if paths and self.expression == f"⟦{paths[0]}⟧" else None

    def __str__(self) -> str:
        return self._text

    @functools.cached_property
    def _text(self) -> str:
        inner = self.expression.replace("⟦", "").replace("⟧", "") or self.relation
        return f"{self.function}({inner})" if self.function and inner else inner or self.function


# In ORDER BY and HAVING, these stand for the query's own aggregate and for what it groups by.
MEASURE, GROUP_KEY = SqlTerm("MEASURE"), SqlTerm("GROUP KEY")


@dataclasses.dataclass(frozen=True)
class Criterion:
    """One test in WHERE, or in HAVING if its term is an aggregate.

    Attributes:
        term: What is tested.
        operator: A key or a value of `OPPOSITES`, or "holds" if `operand` is the whole test.
        values: Texts and numbers. With "=" and "!=" there may be any number of them.
        operand: A subquery or another expression to compare with, in place of values. For
            "present" and "absent", it is the path of the key by which other rows refer to these.
        source: The `SchemaColumn.stored` name of the column that holds a value in `operand`.
    """

    term: SqlTerm
    operator: str
    values: tuple[Any, ...] = ()
    operand: str = ""
    source: str = ""

    @property
    def holds_for_zero(self) -> bool:
        """Whether 0 passes its comparison with numbers."""
        if self.operand or not self.values or any(isinstance(v, str) for v in self.values):
            return False
        low, high = self.values[0], self.values[-1]
        holds = {"=": 0 in self.values, "<": low > 0, "<=": low >= 0, "between": low <= 0 <= high}
        holds |= {OPPOSITES[operator]: not outcome for operator, outcome in holds.items()}
        return holds.get(self.operator, False)

    def __str__(self) -> str:
        operand = HOLE.sub(r"\1", self.operand)
        return " ".join(
            filter(None, [str(self.term), self.operator, operand, *map(str, self.values)])
        )


@dataclasses.dataclass(frozen=True)
class ClauseQuery:
    """One SELECT.

    Attributes:
        selected: Its columns.
        conditions: All of these must hold, each by any one of its alternatives.
        groups: What it groups by.
        order: Each term that it is ordered by, and whether that descends.
        limit: The most rows.
        distinct: Whether equal rows are merged.
        root: The relation after FROM.
        joins: The keys that lead to the other relations, in order.
        is_outer: Whether they are LEFT JOINs.
        nested_joins: The joins inside the subqueries of "present" and "absent" conditions. Any
            conditions on the relations of such a subquery belong in it.
    """

    selected: tuple[SqlTerm, ...]
    conditions: tuple[tuple[Criterion, ...], ...] = ()
    groups: tuple[SqlTerm, ...] = ()
    order: tuple[tuple[SqlTerm, bool], ...] = ()
    limit: int | None = None
    distinct: bool = False
    root: str = ""
    joins: tuple[ForeignKey, ...] = ()
    is_outer: bool = False
    nested_joins: tuple[ForeignKey, ...] = ()

    @property
    def relations(self) -> list[str]:
        """The relations of FROM, in order."""
        ends = (end for key in self.joins for end in (key.child, key.parent))
        return list(dict.fromkeys([self.root, *ends]))


def reference(key: ForeignKey, operator: str) -> Criterion:
    """Returns the condition that rows which refer by a key are "present", or "absent"."""
    target = SqlTerm("", f"⟦{key.parent}.{key.target}⟧", key.parent)
    return Criterion(target, operator, operand=f"{key.child}.{key.column}")


def number(written: str) -> int | float:
    """Returns a number in digits as a value of a condition.

    >>> number("3.0"), number("3.50")
    (3, 3.5)
    """
    whole, _, fraction = written.partition(".")
    is_whole = whole.lstrip("-").isdigit() and not fraction.strip("0")
    return int(whole) if is_whole else float(written)
