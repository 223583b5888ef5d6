"""What a Prolog-style query says about its variables."""

import collections
import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from data_pipeline.formalisms import Leaf, Node, Role, Tree


@dataclasses.dataclass(frozen=True)
class PrologQuery:
    """A meaning of the form `answer(A, goals)`. Variables are given by their bindings.

    Attributes:
        meaning: The whole tree.
        answer: The variable that is asked for.
        goals: What holds of it, without the brackets of a conjunction.
        properties: For each variable, the names of its one-place predicates, such as "lake".
        constants: (goal, variable, entity) for each conjunct like `const(B, countryid(peru))`.
    """

    meaning: Tree
    answer: str
    goals: Tree
    properties: Mapping[str, Sequence[str]]
    constants: Sequence[tuple[Tree, str, Leaf]]

    @classmethod
    def of(cls, meaning: Tree) -> Self | None:
        """Returns None for a meaning of any other form."""
        match meaning:
            case Node((Node() as term, Leaf("."))) | term:
                wrapped = _structural(term)
        if not wrapped:
            return None
        answer, goals = wrapped
        match goals:
            case Node((Leaf("("), Node((_, _, *_)) as conjunction, _)):
                goals = conjunction
        properties = collections.defaultdict(list)
        constants: list[tuple[Tree, str, Leaf]] = []
        for node in _nodes(goals):
            match _call(node):
                case Leaf(name), (Leaf(role=Role.VARIABLE) as variable,):
                    properties[variable.binding].append(name.lstrip("_").lower())
            if node.commutative and node.separator == ",":
                constants += filter(None, map(_constant, node.children))
        return cls(meaning, answer, goals, properties, constants)


def kinds_of_nouns(queries: Sequence[PrologQuery]) -> dict[str, str]:
    """Returns the kind of entity that a one-place predicate holds of, where that is plain.

    Either the predicate is named after the kind, or its variable is only ever seen with that one.
    """
    kinds = {entity.kind for query in queries for _, _, entity in query.constants}
    seen: dict[str, set[str]] = collections.defaultdict(set)
    for query in queries:
        for variable, nouns in query.properties.items():
            named = {entity.kind for _, other, entity in query.constants if other == variable}
            for noun in nouns:
                seen[noun] |= named | kinds.intersection(nouns)
    learned = {noun: min(options) for noun, options in seen.items() if len(options) == 1}
    return learned | {kind: kind for kind in kinds}


def _nodes(root: Tree) -> Iterator[Node]:
    pending = [root]
    while pending:
        if isinstance(node := pending.pop(), Node):
            yield node
            pending += reversed(node.children)


def _call(term: Tree) -> tuple[Leaf, tuple[Tree, ...]] | None:
    match term:
        case Node((Leaf() as functor, Leaf("("), Node(arguments), Leaf(")"))):
            return functor, arguments
    return None


def _structural(term: Tree) -> tuple[str, Tree] | None:
    """Returns the two arguments of `answer(A, …)` or `const(A, …)`."""
    match _call(term):
        case Leaf(role=Role.SYNTAX), (Leaf(role=Role.VARIABLE) as variable, value):
            return variable.binding, value
    return None


def _constant(goal: Tree) -> tuple[Tree, str, Leaf] | None:
    if bound := _structural(goal):
        match _call(bound[1]):
            case _, (Leaf(role=Role.ENTITY) as entity, *rest):
                if all(isinstance(other, Leaf) and other.role is Role.SYNTAX for other in rest):
                    return goal, bound[0], entity
    return None
