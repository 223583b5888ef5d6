"""Gives SQL tokens the structure that normal forms need: which parts may change places."""

import itertools
from collections.abc import Sequence

from data_pipeline import MeaningError
from data_pipeline.formalisms.brackets import nest, sequence, split, token_of
from data_pipeline.formalisms.tree import Leaf, Node, Tree

BRACKETS = {"(": ")", "CASE": "END"}

_CLAUSES = {
    *("SELECT", "FROM", "WHERE", "GROUP", "HAVING", "WINDOW", "QUALIFY", "ORDER", "LIMIT"),
    *("OFFSET", "FETCH", "UNION", "INTERSECT", "EXCEPT", "SET", "RETURNING", ";"),
}
# No condition reaches across one of these.
_BREAKS = {
    *("JOIN", "LEFT", "RIGHT", "INNER", "FULL", "CROSS", "NATURAL", "ON"),
    *("WHEN", "THEN", "ELSE", "AS", "BY", "ASC", "DESC", ","),
}
# sqlglot lets the first of these stand before the second, with nothing between.
_UNFINISHED = {",", "AS", "BY", "EXISTS", "GROUP", "IN", "ON", "ORDER", "USING"}
_ENDINGS = {"", ")", ",", "JOIN", *_CLAUSES} - {"SELECT", "SET", "WINDOW", "QUALIFY", "OFFSET"}
_NEEDED = {"UPDATE": {"="}, "INSERT": {"VALUES", "SELECT", "SET"}}
_WITH_TRAILING_COMMAS = {"bigquery", "clickhouse", "duckdb", "snowflake"}


def check_whole(tokens: Sequence[str], dialect: str) -> None:
    """Raises `MeaningError` if a clause or a list is cut off."""
    if tokens[0] in _NEEDED and _NEEDED[tokens[0]].isdisjoint(tokens):
        raise MeaningError(f"not valid SQL ({dialect}): the {tokens[0]} has no values")
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        allowed = before == "." or (token == "," and after and dialect in _WITH_TRAILING_COMMAS)
        if token in _UNFINISHED and after in _ENDINGS and not allowed:
            raise MeaningError(f"not valid SQL ({dialect}): nothing follows '{token}'")


def build(leaves: Sequence[Leaf]) -> Tree:
    """Returns the tree in which AND, OR and the commas of FROM are commutative."""
    # A column may be called `end`, but hardly in a query with no CASE.
    has_case = any(leaf.token == "CASE" for leaf in leaves)
    brackets = BRACKETS if has_case else {"(": ")"}
    return _clauses(nest(leaves, brackets, lambda _, items: _clauses(items)))


def _clauses(items: list[Tree]) -> Tree:
    parts: list[Tree] = []
    keyword = previous = ""
    body: list[Tree] = []
    for item in items:
        token = token_of(item)
        if token in _CLAUSES and previous != "DISTINCT":  # IS DISTINCT FROM is an operator.
            parts += [_body(keyword, body), item]
            keyword, body = token, []
        else:
            body.append(item)
        previous = token
    return sequence([*parts, _body(keyword, body)])


def _body(keyword: str, items: list[Tree]) -> Tree:
    if keyword == "FROM":
        return sequence([_phrases(part) for part in split(items, ",")], ",", commutative=True)
    return _disjunction(items) if keyword in ("WHERE", "HAVING") else _phrases(items)


def _phrases(items: list[Tree]) -> Tree:
    runs = itertools.groupby(items, lambda item: token_of(item) in _BREAKS)
    return sequence([_disjunction(list(run)) for _, run in runs])


def _disjunction(items: list[Tree]) -> Tree:
    return sequence([_conjunction(part) for part in split(items, "OR")], "OR", commutative=True)


def _conjunction(items: list[Tree]) -> Tree:
    operands: list[Tree] = []
    parts = iter(split(items, "AND"))
    for part in parts:
        if "BETWEEN" in map(token_of, part) and (bound := next(parts, None)) is not None:
            operands.append(Node((*part, Leaf("AND"), *bound)))
        else:
            operands.append(sequence(part))
    return sequence(operands, "AND", commutative=True)
