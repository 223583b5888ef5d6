"""What sqlglot finds in a query: its validity, columns, filters and aliases."""

import contextlib
import dataclasses
import functools
import itertools
import re
import sys
import threading
from collections.abc import Iterator

import sqlglot
from sqlglot import exp

from data_pipeline import InputError, MeaningError
from data_pipeline.formalisms.formalism import MAX_DEPTH, MAX_TOKENS

# sqlglot backtracks exponentially over `JOIN a JOIN b JOIN …`, which a looping decoder can write.
_MAX_NODES_TRIED = 8 * MAX_TOKENS
_FRAMES_PER_BRACKET = 40
_STACK_LOCK = threading.Lock()
_OPERATOR = re.compile(r"[-*/<>=~!@#^&|?:]+")


@dataclasses.dataclass(frozen=True)
class Analysis:
    """Facts about a query's words, by position.

    Attributes:
        columns: The column names.
        values: The constants. Each gives the column that a filter compares it with, or None.
        aliases: Every use of an alias. Each gives the position of its definition.
        table_aliases: The definitions that name a table or a subquery, in order.
    """

    columns: frozenset[int]
    values: dict[int, int | None]
    aliases: dict[int, int]
    table_aliases: tuple[int, ...]


@functools.cache
def escapes_with_backslash(dialect: str) -> bool:
    """Returns whether a backslash in a string literal escapes the next character."""
    if dialect not in (names := {known.value for known in sqlglot.Dialects}):
        known = ", ".join(sorted(names - {""}))
        raise InputError(f'"{dialect}" is not an SQL dialect. Choose one of: {known}')
    return "\\" in sqlglot.Dialect.get_or_raise(dialect).tokenizer_class.STRING_ESCAPES


def operators(dialect: str) -> list[str]:
    """Returns the dialect's operators, longest first."""
    keywords = sqlglot.Dialect.get_or_raise(dialect).tokenizer_class.KEYWORDS
    return sorted(filter(_OPERATOR.fullmatch, keywords), key=len, reverse=True)


@functools.lru_cache(maxsize=4096)
def analyse(words: tuple[str, ...], dialect: str, markers: str) -> Analysis:
    """Analyses one statement, whose markers match a pattern, or raises `MeaningError`."""
    starts = itertools.accumulate((len(word) + 1 for word in words), initial=0)
    positions = {
        start + word.startswith("-"): position  # To sqlglot, `-5` is a sign and then a literal.
        for position, (start, word) in enumerate(zip(starts, words, strict=False))
    }
    # Names and literals that sqlglot made up or rewrote have no position, and are left out.
    atoms: dict[int, exp.Expr] = {
        positions[start]: node
        for node in _parse(" ".join(words), dialect).find_all(exp.Identifier, exp.Literal)
        if (start := node.meta.get("start")) in positions
    }
    atoms = dict(sorted(atoms.items()))
    values = {
        position for position, node in atoms.items() if _is_value(node, words[position], markers)
    }
    columns = {
        position: node
        for position, node in atoms.items()
        if _is_column(node) and position not in values
    }
    table_aliases = _table_aliases(atoms)
    aliases = table_aliases | _column_aliases(atoms, columns)
    places = {id(node): position for position, node in columns.items() if position not in aliases}
    return Analysis(
        columns=frozenset(places.values()),
        values={position: _filtered_column(atoms[position], places) for position in values},
        aliases=aliases,
        table_aliases=tuple(sorted(set(table_aliases.values()))),
    )


@contextlib.contextmanager
def _deep_stack() -> Iterator[None]:
    """Lends sqlglot's recursive parser the stack that `MAX_DEPTH` brackets need."""
    with _STACK_LOCK:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + _FRAMES_PER_BRACKET * MAX_DEPTH)
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)


def _parse(query: str, dialect: str) -> exp.Expr:
    try:
        with _deep_stack():
            root = sqlglot.parse_one(query, read=dialect, max_nodes=_MAX_NODES_TRIED)
    except sqlglot.ParseError as error:
        near = error.errors[0].get("highlight") if error.errors else None
        raise MeaningError(f"not valid SQL ({dialect}) near {near or 'the end'}") from None
    except Exception:  # On garbage, sqlglot's function builders raise errors of many types.
        raise MeaningError(f"not valid SQL ({dialect})") from None
    if not isinstance(root, exp.Query | exp.Insert | exp.Update | exp.Delete):
        raise MeaningError("expected one SQL query")
    if not all(select.expressions for select in root.find_all(exp.Select)):
        raise MeaningError("a SELECT selects nothing")
    return root


def _is_column(node: exp.Expr) -> bool:
    if isinstance(node.parent, exp.Column):
        return node.arg_key == "this"
    return node.arg_key == "using" or isinstance(node.parent, exp.Schema)


def _is_value(node: exp.Expr, word: str, markers: str) -> bool:
    """Tells constants from columns, though sqlglot reads `"texas"` and `year0` as columns."""
    if isinstance(node, exp.Literal):
        return True
    column = node.parent
    if not isinstance(column, exp.Column) or column.args.get("table"):
        return False
    parent, is_left = column.parent, column.arg_key == "this"
    if re.fullmatch(markers, word):
        if isinstance(parent, exp.Predicate) and not is_left:
            return not (parent.this.name and re.fullmatch(markers, parent.this.name))
        return isinstance(parent, exp.Limit)
    if not word.startswith('"'):
        return False
    if isinstance(parent, exp.Predicate):
        other = parent.args.get("expression")
        return not is_left or (isinstance(other, exp.Column) and not other.this.args.get("quoted"))
    is_argument = isinstance(parent, exp.Func) and not isinstance(parent, exp.AggFunc | exp.Cast)
    return is_argument or isinstance(parent, exp.DPipe | exp.Tuple)


def _filtered_column(value: exp.Expr, columns: dict[int, int]) -> int | None:
    operand = value
    while isinstance(operand.parent, exp.Column | exp.Neg | exp.Paren | exp.Lower | exp.Upper):
        operand = operand.parent
    if not isinstance(operand.parent, exp.Predicate):
        return None
    other = operand.parent.args.get("expression" if operand.arg_key == "this" else "this")
    while isinstance(other, exp.Paren | exp.Lower | exp.Upper):
        other = other.this
    return columns.get(id(other.this)) if isinstance(other, exp.Column) else None


def _scopes(node: exp.Expr) -> Iterator[int]:
    """Yields the identity of each SELECT around `node`, innermost first, and then 0."""
    ancestor = node.parent
    while ancestor is not None:
        if isinstance(ancestor, exp.Select):
            yield id(ancestor)
        ancestor = ancestor.parent
    yield 0


def _table_aliases(atoms: dict[int, exp.Expr]) -> dict[int, int]:
    definitions: dict[tuple[int, str], int] = {}
    aliases = {}
    for position, node in atoms.items():
        is_alias = isinstance(node.parent, exp.TableAlias) and node.arg_key == "this"
        if is_alias and node.parent and not isinstance(node.parent.parent, exp.CTE):
            key = next(_scopes(node)), node.name.lower()
            aliases[position] = definitions.setdefault(key, position)
            # The ORDER BY of a UNION stands outside the SELECT whose aliases it uses.
            definitions.setdefault((0, key[1]), position)
    for position, node in atoms.items():
        if isinstance(node.parent, exp.Column) and node.arg_key == "table":
            keys = ((scope, node.name.lower()) for scope in _scopes(node))
            if key_in_scope := next((key for key in keys if key in definitions), None):
                aliases[position] = definitions[key_in_scope]
    return aliases


def _column_aliases(atoms: dict[int, exp.Expr], columns: dict[int, exp.Expr]) -> dict[int, int]:
    names = {
        position: node
        for position, node in atoms.items()
        if isinstance(node.parent, exp.Alias) and node.arg_key == "alias"
    }
    definitions = {node.name.lower(): position for position, node in reversed(names.items())}
    if not definitions:
        return {}
    # In `SUM(area) AS area` the name also belongs to a real column, so it is not arbitrary.
    for node in columns.values():
        alias = node.find_ancestor(exp.Alias)
        if isinstance(alias, exp.Alias) and alias.alias.lower() == node.name.lower():
            definitions.pop(node.name.lower(), None)
    return {
        position: definitions[node.name.lower()]
        for position, node in (names | columns).items()
        if node.name.lower() in definitions
    }
