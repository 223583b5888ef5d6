"""Prolog terms as plain values: `loc(A, stateid(ohio))` is `("loc", A, ("stateid", "ohio"))`."""

import dataclasses
import re
from typing import Any

from data_pipeline import MeaningError
from data_pipeline.formalisms import Leaf, Node, Role, Terms
from data_pipeline.formalisms.tree import fold

AND, OR, NOT, LIST = ",", ";", "\\+", "[]"

_PROLOG = Terms(named_variables=True)
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


@dataclasses.dataclass(frozen=True)
class Variable:
    name: str


ANYTHING = Variable("_")

Term = Variable | str | float | tuple[Any, ...]
Bindings = dict[Variable, Term]


def read_term(text: str) -> Term:
    """Returns the term, less a functor's leading underscore and a name's padding.

    Raises `MeaningError` for any other text, and for operators besides `,`, `;` and `\\+`.
    """
    return fold(_PROLOG.parse(text), _atomic, _compound)


def match(pattern: Term, value: Term, bindings: Bindings) -> bool:
    """Returns whether the pattern fits a value without variables. Adds to `bindings` as it goes."""
    if isinstance(pattern, Variable):
        return pattern is ANYTHING or bindings.setdefault(pattern, value) == value
    if isinstance(pattern, tuple) and isinstance(value, tuple) and len(pattern) == len(value):
        return all(match(p, v, bindings) for p, v in zip(pattern, value, strict=True))
    return pattern == value


def _atomic(leaf: Leaf) -> Term:
    if leaf.token == ANYTHING.name:
        return ANYTHING
    if leaf.role is Role.VARIABLE:
        return Variable(leaf.token)
    if _NUMBER.fullmatch(leaf.token):
        return float(leaf.token)
    return leaf.phrase if leaf.role is Role.ENTITY else leaf.token.removeprefix("_")


def _compound(node: Node, parts: list[Term]) -> Term:
    if node.separator or not parts:
        return (node.separator or AND, *parts)
    negations = node.children.count(Leaf(NOT, Role.SYMBOL))
    term: Term
    match parts[negations:]:
        case [str() as functor, "(", (_, *arguments), ")"]:
            term = (functor, *arguments)
        case ["[", (_, *items), "]"]:
            term = (LIST, *items)
        case ["(", (_, term), ")"] | ["(", term, ")"] | [term, "."] | [term]:
            pass
        case _:
            raise MeaningError("the only operators are ',', ';' and '\\+'")
    for _ in range(negations):
        term = (NOT, term)
    return term
