"""The goals that a query is made of."""

import dataclasses
from collections.abc import Callable, Container, Iterable, Sequence

from data_pipeline.errors import MeaningError
from data_pipeline.execution.geoquery.terms import AND, NOT, OR, Term, Variable

Best = Callable[[Iterable[float]], float]

_SUPERLATIVES: dict[str, tuple[str, Best]] = {
    "largest": ("size", max),
    "smallest": ("size", min),
    "highest": ("elevation", max),
    "lowest": ("elevation", min),
    "longest": ("len", max),
    "shortest": ("len", min),
}


@dataclasses.dataclass(frozen=True)
class Call:
    """Holds for each fact that the arguments fit."""

    predicate: str
    arguments: tuple[Term, ...]


@dataclasses.dataclass(frozen=True)
class And:
    goals: Sequence["Goal"]


@dataclasses.dataclass(frozen=True)
class Or:
    goals: Sequence["Goal"]


@dataclasses.dataclass(frozen=True)
class Not:
    goal: "Goal"


@dataclasses.dataclass(frozen=True, eq=False)
class Superlative:
    """Keeps the solutions whose `subject` has the best `measure`, or is the best number."""

    subject: Variable
    measure: str
    best: Best
    goal: "Goal"


@dataclasses.dataclass(frozen=True, eq=False)
class Most:
    """Keeps the solutions whose `subject` goes with the best number of different `counted`."""

    subject: Variable
    counted: Variable
    best: Best
    goal: "Goal"


@dataclasses.dataclass(frozen=True)
class Count:
    """Holds if `subject` has `total` different values in the solutions."""

    subject: Variable
    total: Term
    goal: "Goal"


@dataclasses.dataclass(frozen=True)
class Sum:
    """Holds if the `measure` of the different values of `subject` adds up to `total`."""

    subject: Variable
    measure: str
    total: Term
    goal: "Goal"


Goal = Call | And | Or | Not | Superlative | Most | Count | Sum


def to_goal(term: Term, predicates: Container[tuple[str, int]]) -> Goal:
    """Returns the goal, or raises `MeaningError` if any part, reached or not, is no goal."""

    def convert(term: Term) -> Goal:
        match term:
            case (functor, *parts) if functor == AND and parts:
                goals = map(convert, parts)
                return And([g for x in goals for g in (x.goals if isinstance(x, And) else [x])])
            case (functor, *parts) if functor == OR:
                return Or([convert(part) for part in parts])
            case (functor, inner) if functor in (NOT, "not"):
                return Not(convert(inner))
            case (functor, Variable() as subject, inner) if functor in _SUPERLATIVES:
                return Superlative(subject, *_SUPERLATIVES[functor], convert(inner))
            case ("most" | "fewest" as functor, Variable() as subject, Variable() as other, inner):
                return Most(subject, other, max if functor == "most" else min, convert(inner))
            case ("count", Variable() as subject, inner, total):
                return Count(subject, total, convert(inner))
            case ("sum", Variable() as subject, inner, (measure, measured), total) if (
                measured == subject and (measure, 2) in predicates
            ):
                return Sum(subject, measure, total, convert(inner))
            case (functor, *arguments) if (functor, len(arguments)) in predicates:
                if all(map(_is_argument, arguments)):
                    return Call(functor, tuple(arguments))
        raise MeaningError("a goal has an unknown predicate, or arguments that do not fit")

    return convert(term)


def _is_argument(term: Term) -> bool:
    """Nothing in a fact is larger than `cityid(Name, State)`."""
    if not isinstance(term, tuple):
        return True
    return len(term) <= 3 and not any(isinstance(part, tuple) for part in term)
