"""The types of FunQL's symbols, as a fact base shows them."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from data_pipeline import MeaningError
from data_pipeline.execution.geoquery import funql
from data_pipeline.execution.geoquery.facts import Relations
from data_pipeline.execution.geoquery.goals import SUPERLATIVES
from data_pipeline.execution.geoquery.terms import Term, read_term

_NUMBER, _TEXT = "number", "text"

# Each type that a symbol takes, with the type that it then gives.
_Function = Sequence[tuple[str, str]]


class _Typed(NamedTuple):
    """The types that a set's members may have, or None for any, and the faults within its term."""

    types: set[str] | None
    faults: int = 0

    def faulted_if(self, is_wrong: bool) -> Self:
        return self._replace(faults=self.faults + 1) if is_wrong else self


@dataclasses.dataclass(frozen=True)
class FactTypes:
    """`signatures[predicate]` has the types of its facts' arguments, such as `["lakeid"]`.

    Unlike running a query, a check of its types passes the neighbours of a state that has none. It
    still faults the area of a city if the facts give no city an area, so a fault is only evidence.

    >>> types = FactTypes({"lake": [["lakeid"]], "loc": [["lakeid", "stateid"]]})
    >>> types.faults("answer(lake(loc_2(stateid('ohio'))))")
    0
    >>> types.faults("answer(lake(loc_1(lake(all))))")
    1
    """

    signatures: Mapping[str, Sequence[Sequence[str]]]

    @classmethod
    def of(cls, relations: Relations) -> Self:
        signatures: dict[str, set[tuple[str, ...]]] = {}
        for (predicate, _), facts in relations.items():
            signatures.setdefault(predicate, set()).update(tuple(map(_type, f[1:])) for f in facts)
        return cls({predicate: sorted(map(list, rows)) for predicate, rows in signatures.items()})

    def faults(self, query: str) -> int:
        """Returns how many symbols of a FunQL query have an argument of a type that no fact has."""
        with contextlib.suppress(MeaningError, RecursionError):
            match read_term(query):
                case ("answer", term):
                    return self._typed(term).faults
        return 0

    def _typed(self, term: Term) -> _Typed:
        match term:
            case float():
                return _Typed({_NUMBER})
            case (str(name), *_) if name.endswith("id"):
                return _Typed({name})
            case ("intersection" | "exclude", first, second):
                return _shared(self._typed(first), self._typed(second))
            case ("count", inner):
                return _Typed({_NUMBER}, self._typed(inner).faults)
            case ("sum", inner):
                return _applied([(_NUMBER, _NUMBER)], self._typed(inner))
            case ("most" | "fewest", inner):
                counted = self._typed(inner)
                return counted.faulted_if(counted.types == {_NUMBER} or not _has_relation(inner))
            case (str(name), inner) if name in SUPERLATIVES:
                return _applied(self._choice(SUPERLATIVES[name][0]), self._typed(inner))
            case (str(name), inner) if name.removesuffix("_one") in SUPERLATIVES:
                match inner:
                    case (str(measure), measured) if self._choice(measure):
                        return _applied(self._choice(measure), self._typed(measured))
                return self._typed(inner).faulted_if(is_wrong=True)
            case (str(name), inner):
                return _applied(self._function(name), self._typed(inner))
        return _Typed(None)

    def _function(self, name: str) -> _Function:
        """Returns that of a class such as `lake`, or of a relation such as `loc_2`."""
        predicate, given = funql.relation(name)
        arity = 2 if given else 1
        rows = [row for row in self.signatures.get(predicate, ()) if len(row) == arity]
        return [(row[-1], row[0]) if given == "2" else (row[0], row[-1]) for row in rows]

    def _choice(self, measure: str) -> _Function:
        """Returns the function of choosing among things by a measure, which keeps their type."""
        rows = self.signatures.get(funql.relation(measure)[0], ())
        return [(row[0], row[0]) for row in rows if _NUMBER in row[1:]]


def _applied(function: _Function, argument: _Typed) -> _Typed:
    """After a fault it goes on as if the argument had fitted, so one mistake counts once."""
    types, faults = argument
    if not function:  # The facts say nothing of this symbol.
        return _Typed(None, faults)
    results = {result for given, result in function if types is None or given in types}
    return _Typed(results or {result for _, result in function}, faults).faulted_if(not results)


def _shared(first: _Typed, second: _Typed) -> _Typed:
    faults = first.faults + second.faults
    if first.types is None or second.types is None:
        return _Typed(first.types or second.types, faults)
    types = first.types & second.types
    return _Typed(types or first.types, faults).faulted_if(not types)


def _has_relation(term: Term) -> bool:
    match term:
        case (str(name), *arguments):
            _, given = funql.relation(name)
            return bool(given) or any(map(_has_relation, arguments))
    return False


def _type(value: Term) -> str:
    if isinstance(value, tuple):
        return str(value[0])
    return _NUMBER if isinstance(value, float) else _TEXT
