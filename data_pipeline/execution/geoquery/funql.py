"""Rewrites FunQL (Kate et al. 2005), whose terms denote sets, as the goals that Prolog has."""

import itertools
from collections.abc import Iterator

from data_pipeline import MeaningError
from data_pipeline.execution.geoquery.goals import SUPERLATIVES
from data_pipeline.execution.geoquery.terms import AND, NOT, Term, Variable

# These relations are written without the suffix that says which argument is given.
_SUFFIXES = {"size": "_1", "len": "_1", "longer": "_2", "shorter": "_2"}


def to_prolog(term: Term) -> Term:
    """Returns `answer(A, Goal)` for what a FunQL `answer` holds.

    >>> from data_pipeline.execution.geoquery.terms import read_term
    >>> prolog = read_term("answer(V0, (loc(V0, V1), lake(V1), const(V1, V1)))")
    >>> to_prolog(read_term("loc_2(lake(all))")) == prolog
    True
    """
    fresh = (Variable(f"V{number}") for number in itertools.count())
    member = next(fresh)
    return ("answer", member, (AND, *_goals(term, member, fresh)))


def _goals(term: Term, member: Variable, fresh: Iterator[Variable]) -> list[Term]:
    """Returns the goals that all hold when `member` is in the set that the term denotes."""

    def within(inner: Term, variable: Variable = member) -> Term:
        return (AND, *_goals(inner, variable, fresh))

    match term:
        case "all":
            return [("const", member, member)]
        case float():
            return [("const", member, term)]
        case (str(name), *_) if name.endswith("id"):
            return [("const", member, term)]
        case ("intersection", first, second):
            return [within(first), within(second)]
        case ("exclude", first, second):
            return [within(first), (NOT, within(second))]
        case ("count", inner):
            return [("count", other := next(fresh), within(inner, other), member)]
        case ("sum", (str(measure), inner)):
            other = next(fresh)
            return [("sum", other, within(inner, other), (relation(measure)[0], other), member)]
        case ("most" | "fewest" as name, inner):
            # What is counted is the other end of the outermost relation.
            counted = next(fresh)
            goals = _goals(inner, member, itertools.chain([counted], fresh))
            return [(name, member, counted, (AND, *goals))]
        case (str(name), inner) if name in SUPERLATIVES:
            return [(name, member, within(inner))]
        case (str(name), (str(measure), inner)) if name.removesuffix("_one") in SUPERLATIVES:
            amount = next(fresh)
            measured = (AND, within(inner), (relation(measure)[0], member, amount))
            return [(name.removesuffix("_one"), amount, measured)]
        case (str(name), inner):
            predicate, given = relation(name)
            if not given:
                return [(predicate, member), *_goals(inner, member, fresh)]
            other = next(fresh)
            pair = (other, member) if given == "1" else (member, other)
            return [(predicate, *pair), *_goals(inner, other, fresh)]
    raise MeaningError("a term is not FunQL")


def relation(name: str) -> tuple[str, str]:
    """Returns the predicate, and which of its arguments is given: "1", "2", or none for a class."""
    predicate, _, given = (name + _SUFFIXES.get(name, "")).rpartition("_")
    return (predicate, given) if given in ("1", "2") else (name, "")
