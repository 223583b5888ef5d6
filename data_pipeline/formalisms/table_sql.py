"""WikiSQL's queries: one column of one table, perhaps aggregated, under a list of conditions."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

from data_pipeline import MeaningError
from data_pipeline.formalisms.formalism import NUMBER, Formalism, check_length
from data_pipeline.formalisms.literals import STRING, quote, unquote
from data_pipeline.formalisms.tree import Leaf, Node, Role, Tree

# Both are in the official order. "SELECT" stands for no aggregator.
AGGREGATORS = ("SELECT", "MAX", "MIN", "COUNT", "SUM", "AVG")
OPERATORS = ("=", ">", "<")
MAX_CONDITIONS = 4

_TOKEN = re.compile(rf"{STRING}|{NUMBER.pattern}(?!\w)|\w+|\S")
_NAME = r'"(?:[^"]|"")*+"'
_CONDITION = re.compile(
    rf"({_NAME})\s*([{''.join(OPERATORS)}])\s*('(?:[^']|'')*+'|-?[0-9]+(?:\.[0-9]+)?(?!\w))"
)
_QUERY = re.compile(
    rf"""\s* SELECT \s*
    (?: \b (?P<aggregator>{"|".join(AGGREGATORS[1:])}) \s* \( \s* )?
    (?P<column>{_NAME}) \s* (?(aggregator)\)\s*) FROM \s* "table" \s*
    (?: WHERE \s* (?P<where>{_CONDITION.pattern} (?:\s* AND \s* {_CONDITION.pattern})*) \s* )?""",
    re.VERBOSE,
)
# SQLite turns a bare 2.50 or 007 into other text before it compares it with a text column.
_PLAIN_NUMBER = re.compile(r"(?!-0$)(?=.{,15}$)-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?")


def column_token(name: str) -> str:
    """Returns the token for the column with this name."""
    return quote(name, '"')


def sketch(operators: Iterable[str]) -> str:
    """Returns the one token for a sequence of operators, such as "WHERE = >"."""
    return " ".join(("WHERE", *operators))


class Condition(NamedTuple):
    """A column's name, one of `OPERATORS`, and a value as the question spells it."""

    column: str
    operator: str
    value: str


@dataclasses.dataclass(frozen=True)
class Query:
    """One of `AGGREGATORS`, the selected column's name, and conditions that must all hold.

    >>> Query("MAX", "No.", (Condition("Team", "=", "St. John's"),)).write()
    'SELECT MAX("No.") FROM "table" WHERE "Team" = \\'St. John\\'\\'s\\''
    """

    aggregator: str
    column: str
    conditions: tuple[Condition, ...] = ()

    @classmethod
    def read(cls, meaning: str) -> Self:
        """Returns the query that a text spells, or raises `MeaningError`."""
        if not (match := _QUERY.fullmatch(meaning)):
            raise MeaningError(
                'the query is not like SELECT MAX("a") FROM "table" WHERE "b" = \'c\' AND "d" > 1'
            )
        conditions = tuple(
            Condition(unquote(column), operator, unquote(value) if value[0] == "'" else value)
            for column, operator, value in _CONDITION.findall(match["where"] or "")
        )
        return cls(match["aggregator"] or "SELECT", unquote(match["column"]), conditions)

    @classmethod
    def from_json(cls, fields: Any, columns: Sequence[str]) -> Self:
        """Reads WikiSQL's own notation, which numbers the table's columns and the operators."""
        match fields:
            case {"sel": selected, "agg": aggregator, "conds": list(conditions)}:
                if len(conditions) > MAX_CONDITIONS:
                    raise MeaningError(f"the query has more than {MAX_CONDITIONS} conditions")
                where = tuple(_numbered_condition(condition, columns) for condition in conditions)
                return cls(
                    _at(AGGREGATORS, aggregator, "aggregator"), _at(columns, selected), where
                )
        raise MeaningError('a query in WikiSQL\'s format needs "sel", "agg" and a list of "conds"')

    @property
    def template(self) -> str:
        """The aggregator and the operators. Each table has its own columns, so they are no part."""
        operators = (condition.operator for condition in self.conditions)
        return f"{self.aggregator} {sketch(sorted(operators, key=OPERATORS.index))}"

    def write(self) -> str:
        selected = column_token(self.column)
        if self.aggregator != "SELECT":
            selected = f"{self.aggregator}({selected})"
        where = " AND ".join(
            f"{column_token(column)} {operator} {_literal(value)}"
            for column, operator, value in self.conditions
        )
        return f'SELECT {selected} FROM "table"' + (where and f" WHERE {where}")


@dataclasses.dataclass(frozen=True)
class TableSql(Formalism):
    """The SQL of a `Query`. Columns are symbols, and values are entities that imply them."""

    name: ClassVar[str] = "table_sql"
    mirrors_phrases: ClassVar[bool] = False

    def tokenize(self, meaning: str) -> list[str]:
        return [match[0] for match in _TOKEN.finditer(meaning)]

    def parse(self, meaning: str) -> Tree:
        tokens = self.tokenize(meaning)
        check_length(tokens)
        query = Query.read(meaning)
        # Each condition is three tokens, after its WHERE or AND.
        where = len(tokens) - 4 * len(query.conditions)
        children: list[Tree] = [Leaf(token) for token in tokens[: where + 1]]
        selected = 1 if query.aggregator == "SELECT" else 3
        children[selected] = Leaf(tokens[selected], Role.SYMBOL)
        if query.conditions:
            starts = range(where + 1, len(tokens), 4)
            conjuncts = tuple(_comparison(*tokens[start : start + 3]) for start in starts)
            children.append(Node(conjuncts, separator="AND", commutative=True))
        return Node(tuple(children))

    def write(self, tokens: Sequence[str]) -> str:
        spaced = (
            token if token in ("(", ")") or before == "(" else f" {token}"
            for before, token in zip(("(", *tokens), tokens, strict=False)
        )
        return "".join(spaced)

    def constant(self, value: str, like: Leaf) -> str:
        return _literal(value)

    def measures(self, prediction: str, gold: str) -> dict[str, bool]:
        """WikiSQL's measures, which ignore the order of conditions and the case of values."""
        expected = Query.read(gold)
        try:
            query = Query.read(prediction)
        except MeaningError:
            where = exact = False
        else:
            where = _condition_set(query) == _condition_set(expected)
            same_head = (query.aggregator, query.column) == (expected.aggregator, expected.column)
            exact = where and same_head
        return {"exact_match": exact, "normalized_match": exact, "where_accuracy": where}


def _numbered_condition(fields: Any, columns: Sequence[str]) -> Condition:
    match fields:
        case [column, operator, value] if type(value) in (str, int, float):
            return Condition(_at(columns, column), _at(OPERATORS, operator, "operator"), str(value))
    raise MeaningError(f"a condition is [column, operator, text or number], not {fields!r:.60}")


def _at(choices: Sequence[str], index: Any, what: str = "column") -> str:
    if type(index) is not int or not 0 <= index < len(choices):
        raise MeaningError(f"the {what} index {index!r:.40} is not from 0 to {len(choices) - 1}")
    return choices[index]


def _literal(value: str) -> str:
    return value if _PLAIN_NUMBER.fullmatch(value) else quote(value)


def _comparison(column: str, operator: str, value: str) -> Node:
    phrase = unquote(value) if value[0] == "'" else value
    entity = Leaf(value, Role.ENTITY, kind="value", phrase=phrase.lower(), implies=column)
    return Node((Leaf(column, Role.SYMBOL), Leaf(operator), entity))


def _condition_set(query: Query) -> set[tuple[str, str, str]]:
    return {(column, operator, value.lower()) for column, operator, value in query.conditions}
