"""The types of FunQL's symbols, as a fact base shows them."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Self

from data_pipeline import MeaningError
from data_pipeline.execution.geoquery import funql
from data_pipeline.execution.geoquery.facts import Relations
from data_pipeline.execution.geoquery.goals import SUPERLATIVES
from data_pipeline.execution.geoquery.terms import Term, read_term

_NUMBER, _TEXT = "number", "text"


@dataclasses.dataclass(frozen=True)
class Signatures:
    """`types[predicate]` has the types of its facts' arguments, such as `["cityid", "number"]`.

    A check by types, unlike running a query, does not count against a right one that finds nothing.

    >>> signatures = Signatures({"lake": [["lakeid"]], "loc": [["lakeid", "stateid"]]})
    >>> signatures.faults("answer(lake(loc_2(stateid('ohio'))))")
    0
    >>> signatures.faults("answer(lake(loc_1(lake(all))))")
    1
    """

    types: Mapping[str, Sequence[Sequence[str]]]

    @classmethod
    def of(cls, relations: Relations) -> Self:
        types: dict[str, set[tuple[str, ...]]] = {}
        for (predicate, _), facts in relations.items():
            types.setdefault(predicate, set()).update(tuple(map(_type, f[1:])) for f in facts)
        return cls({predicate: sorted(map(list, rows)) for predicate, rows in types.items()})

    def faults(self, query: str) -> int:
        """Returns how many symbols of a FunQL query have an argument of a type that no fact has."""
        with contextlib.suppress(MeaningError, RecursionError):
            match read_term(query):
                case ("answer", term):
                    return self._checked(term)[1]
        return 0

    def _checked(self, term: Term) -> tuple[set[str] | None, int]:
        """Returns the types that a set's members may have, or None for any, and its faults."""
        match term:
            case float():
                return {_NUMBER}, 0
            case (str(name), *_) if name.endswith("id"):
                return {name}, 0
            case ("intersection" | "exclude", first, second):
                types, faults = self._checked(first)
                others, more = self._checked(second)
                shared = types & others if types and others else types or others
                return shared or types, faults + more + (shared == set())
            case ("count", inner):
                return {_NUMBER}, self._checked(inner)[1]
            case ("sum", inner):
                return self._applied([(_NUMBER, _NUMBER)], inner)
            case ("most" | "fewest", inner):
                types, faults = self._checked(inner)
                return types, faults + (types == {_NUMBER} or not self._has_relation(inner))
            case (str(name), inner) if name in SUPERLATIVES:
                return self._applied(self._measured(SUPERLATIVES[name][0]), inner)
            case (str(name), inner) if name.removesuffix("_one") in SUPERLATIVES:
                match inner:
                    case (str(measure), measured) if self._measured(measure):
                        return self._applied(self._measured(measure), measured)
                types, faults = self._checked(inner)
                return types, faults + 1
            case (str(name), inner):
                return self._applied(self._maps(name), inner)
        return None, 0

    def _applied(self, maps: Sequence[tuple[str, str]], inner: Term) -> tuple[set[str] | None, int]:
        """After a fault it goes on as if the argument had fitted, so one mistake counts once."""
        types, faults = self._checked(inner)
        if not maps:  # The facts say nothing of this symbol.
            return None, faults
        results = {result for given, result in maps if types is None or given in types}
        return results or {result for _, result in maps}, faults + (not results)

    def _maps(self, name: str) -> list[tuple[str, str]]:
        """Returns each type that a class or a relation takes, with the type that it then gives."""
        predicate, given = funql.relation(name)
        rows = [row for row in self.types.get(predicate, ()) if len(row) == (2 if given else 1)]
        return [(row[-1], row[0]) if given == "2" else (row[0], row[-1]) for row in rows]

    def _measured(self, measure: str) -> list[tuple[str, str]]:
        """Returns the `_maps` of choosing among things by a measure."""
        rows = self.types.get(funql.relation(measure)[0], ())
        return [(row[0], row[0]) for row in rows if _NUMBER in row[1:]]

    def _has_relation(self, term: Term) -> bool:
        match term:
            case (str(name), *arguments):
                return bool(funql.relation(name)[1]) or any(map(self._has_relation, arguments))
        return False


def _type(value: Term) -> str:
    if isinstance(value, tuple):
        return str(value[0])
    return _NUMBER if isinstance(value, float) else _TEXT
