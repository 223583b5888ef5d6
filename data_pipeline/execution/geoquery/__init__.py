"""Runs GeoQuery's Prolog and FunQL on its fact base, and compares queries by their answers."""

from data_pipeline import MeaningError
from data_pipeline.example import Example
from data_pipeline.execution.executor import Answer, Executor
from data_pipeline.execution.geoquery.facts import entries, read_relations
from data_pipeline.execution.geoquery.funql import to_prolog
from data_pipeline.execution.geoquery.goals import to_goal
from data_pipeline.execution.geoquery.solver import Index, Solver, values
from data_pipeline.execution.geoquery.terms import Term, Variable, read_term
from data_pipeline.execution.geoquery.types import FactTypes
from data_pipeline.files import paths
from data_pipeline.table import Cell, Table


class GeoQueryExecutor(Executor):
    """The fact base in the file `path`. Queries only read it, so threads may share it."""

    def __init__(self, path: paths.Name) -> None:
        self._index = Index(read_relations(path))

    def compare(self, prediction: str, example: Example) -> bool | None:
        gold = self.answer(example.meaning)
        return None if gold is None else self.answer(prediction) == gold

    def answer(self, query: str) -> frozenset[Term] | None:
        """Returns the values of `A` in `answer(A, Goal)`, such as 3.0 or `("stateid", "ohio")`.

        Returns None if the query is malformed, names an unknown predicate, leaves `A` unbound or
        passes the step limit.
        """
        try:
            return self._solve(query)
        except MeaningError:
            return None

    def run(self, meaning: str, table: Table | None = None) -> Answer:
        cells = sorted(map(_shown, self._solve(meaning)), key=lambda c: (isinstance(c, str), c))
        return Answer(meaning, ("answer",), tuple((cell,) for cell in cells))

    def types(self) -> FactTypes:
        return FactTypes.of(self._index.relations)

    def _solve(self, query: str) -> frozenset[Term]:
        try:
            match parsed := read_term(query):
                case ("answer", term):
                    parsed = to_prolog(term)
            match parsed:
                case ("answer", Variable() as variable, term) if _mentions(term, variable):
                    goal = to_goal(term, self._index.relations)
                    return values(variable, Solver(self._index).solve(goal, {}))
        except RecursionError:
            raise MeaningError("the query is nested too deeply") from None
        raise MeaningError("the query is neither answer(A, Goal) nor FunQL's answer(Set)")


def _shown(value: Term) -> Cell:
    """Returns a number, or a name such as "austin, tx"."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return ", ".join(value[1:]) if isinstance(value, tuple) else str(value)


def _mentions(term: Term, variable: Variable) -> bool:
    if isinstance(term, tuple):
        return any(_mentions(part, variable) for part in term)
    return term == variable
