"""The goals that a query is made of."""

from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from data_pipeline import MeaningError
from data_pipeline.execution.geoquery.terms import AND, NOT, OR, Term, Variable

SUPERLATIVES = {
    "largest": ("size", max),
    "smallest": ("size", min),
    "highest": ("elevation", max),
    "lowest": ("elevation", min),
    "longest": ("len", max),
    "shortest": ("len", min),
}


class Predication(NamedTuple):
    """Holds for each fact that the arguments fit."""

    predicate: str
    arguments: tuple[Term, ...]


class Connective(NamedTuple):
    """`AND`, `OR` or `NOT` of some goals."""

    operator: str
    goals: tuple["Goal", ...]


class Superlative(NamedTuple):
    """Keeps the solutions whose `subject` is best by a measure, or by a variable's count."""

    subject: Variable
    by: str | Variable
    best: Callable[[Iterable[float]], float]
    goal: "Goal"


class Total(NamedTuple):
    """Holds if the values of `subject` add up to `total`, in `measure` or else in number."""

    subject: Variable
    measure: str | None
    total: Term
    goal: "Goal"


Goal = Predication | Connective | Superlative | Total


def to_goal(term: Term, predicates: Container[tuple[str, int]]) -> Goal:
    """Returns the goal, or raises `MeaningError` if any part, reached or not, is no goal."""

    def convert(term: Term) -> Goal:
        match term:
            case (functor, *parts) if functor == AND and parts:
                return Connective(
                    AND, tuple(g for part in parts for g in _conjuncts(convert(part)))
                )
            case (functor, *parts) if functor == OR:
                return Connective(OR, tuple(map(convert, parts)))
            case (functor, inner) if functor in (NOT, "not"):
                return Connective(NOT, (convert(inner),))
            case (functor, Variable() as subject, inner) if functor in SUPERLATIVES:
                return Superlative(subject, *SUPERLATIVES[functor], convert(inner))
            case ("most" | "fewest" as functor, Variable() as subject, Variable() as other, inner):
                return Superlative(
                    subject, other, max if functor == "most" else min, convert(inner)
                )
            case ("count", Variable() as subject, inner, total):
                return Total(subject, None, total, convert(inner))
            case ("sum", Variable() as subject, inner, (measure, measured), total) if (
                measured == subject and (measure, 2) in predicates
            ):
                return Total(subject, measure, total, convert(inner))
            case (functor, *arguments) if (functor, len(arguments)) in predicates:
                if all(map(_is_argument, arguments)):
                    return Predication(functor, tuple(arguments))
        raise MeaningError("a goal has an unknown predicate, or arguments that do not fit")

    return convert(term)


def _conjuncts(goal: Goal) -> tuple[Goal, ...]:
    return goal.goals if isinstance(goal, Connective) and goal.operator == AND else (goal,)


def _is_argument(term: Term) -> bool:
    """Nothing in a fact is larger than `cityid(Name, State)`."""
    if not isinstance(term, tuple):
        return True
    return len(term) <= 3 and not any(isinstance(part, tuple) for part in term)
