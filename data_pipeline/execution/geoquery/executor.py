"""Compares GeoQuery's Prolog queries by their answers."""

from data_pipeline import MeaningError
from data_pipeline.execution.executor import Executor
from data_pipeline.execution.geoquery.facts import read_relations
from data_pipeline.execution.geoquery.goals import to_goal
from data_pipeline.execution.geoquery.solver import Index, Solver, values
from data_pipeline.execution.geoquery.terms import Term, Variable, read_term
from data_pipeline.files import Example, paths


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
            match read_term(query):
                case ("answer", Variable() as variable, term) if _mentions(term, variable):
                    goal = to_goal(term, self._index.relations)
                    return values(variable, Solver(self._index).solve(goal, {}))
        except (MeaningError, RecursionError):
            return None
        return None


def _mentions(term: Term, variable: Variable) -> bool:
    if isinstance(term, tuple):
        return any(_mentions(part, variable) for part in term)
    return term == variable
