"""Finds every solution of a goal, choosing its own order for the parts of a conjunction."""

import collections
import itertools
import math
from collections.abc import Sequence

from data_pipeline import MeaningError
from data_pipeline.execution.geoquery.facts import Fact, Relations
from data_pipeline.execution.geoquery.goals import Connective, Goal, Predication, Superlative, Total
from data_pipeline.execution.geoquery.terms import AND, NOT, Bindings, Term, Variable, match

MAX_STEPS = 500_000


class Index:
    """Finds facts by any one of their arguments. It never changes, so threads may share it."""

    def __init__(self, relations: Relations) -> None:
        self.relations = relations
        self._by_argument: dict[tuple[str, int, int, Term], list[Fact]] = {}
        for predicate, facts in relations.items():
            for fact in facts:
                for position, value in enumerate(fact[1:]):
                    self._by_argument.setdefault((*predicate, position, value), []).append(fact)

    def candidates(self, call: Predication, bindings: Bindings) -> list[Fact]:
        """Returns a short list that includes every fact that fits the call."""
        predicate = (call.predicate, len(call.arguments))
        facts = self.relations[predicate]
        for position, argument in enumerate(call.arguments):
            value = bindings.get(argument, argument) if isinstance(argument, Variable) else argument
            if _is_ground(value):
                fitting = self._by_argument.get((*predicate, position, value), [])
                facts = min(facts, fitting, key=len)
        return facts


class Solver:
    """Solves one query, and raises `MeaningError` once that has taken `MAX_STEPS` steps."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._steps = 0
        self._winners: dict[Superlative, list[Bindings]] = {}

    def solve(self, goal: Goal, bindings: Bindings) -> list[Bindings]:
        """Returns each extension of `bindings` under which the goal holds."""
        self._spend(1)
        match goal:
            case Predication():
                facts = self._index.candidates(goal, bindings)
                return self._matches([(goal.arguments, fact[1:]) for fact in facts], bindings)
            case Connective(operator, goals):
                if operator == AND:
                    return self._conjunction(list(goals), bindings)
                solutions = [solution for part in goals for solution in self.solve(part, bindings)]
                if operator == NOT:
                    return [] if solutions else [bindings]
                return solutions
            case Total(subject, measure, total, inner):
                things = values(subject, self.solve(inner, bindings))
                amounts = (self._amounts(measure, thing) if measure else [1] for thing in things)
                return self._matches([(total, math.fsum(itertools.chain(*amounts)))], bindings)
            case Superlative():
                pairs = [(tuple(best), tuple(best.values())) for best in self._best(goal)]
                return self._matches(pairs, bindings)

    def _conjunction(self, goals: list[Goal], bindings: Bindings) -> list[Bindings]:
        solutions = [bindings]
        while goals and solutions:
            self._spend(len(goals))
            ranks = [self._rank(goal, solutions[0]) for goal in goals]
            goal = goals.pop(ranks.index(min(ranks)))
            solutions = [new for old in solutions for new in self.solve(goal, old)]
        return solutions

    def _rank(self, goal: Goal, bindings: Bindings) -> tuple[int, int]:
        """Goals with few solutions go first. Those whose meaning depends on what is bound wait."""
        match goal:
            case Predication():
                return 0, len(self._index.candidates(goal, bindings))
            case Superlative():
                return 0, 1
            case Total():
                return 2, 0
            case Connective(operator):
                return 3 if operator == NOT else 1, 0

    def _best(self, goal: Superlative) -> list[Bindings]:
        """Solves apart from the enclosing goals, where a bound subject would win unopposed."""
        if goal not in self._winners:
            solutions = self.solve(goal.goal, {})
            scores = self._scores(goal, solutions)
            best = goal.best(scores.values()) if scores else None
            winners = {thing for thing, score in scores.items() if score == best}
            self._winners[goal] = [
                solution for solution in solutions if solution[goal.subject] in winners
            ]
        return self._winners[goal]

    def _scores(self, goal: Superlative, solutions: list[Bindings]) -> dict[Term, float]:
        things = values(goal.subject, solutions)
        if isinstance(goal.by, str):
            amounts = {thing: self._amounts(goal.by, thing) for thing in things}
            return {thing: goal.best(sizes) for thing, sizes in amounts.items() if sizes}
        groups = collections.defaultdict(list)
        for solution in solutions:
            groups[solution[goal.subject]].append(solution)
        return {thing: len(values(goal.by, groups[thing])) for thing in things}

    def _amounts(self, measure: str, thing: Term) -> list[float]:
        if isinstance(thing, float):
            return [thing]
        amount = Variable("Amount")
        amounts = values(amount, self.solve(Predication(measure, (thing, amount)), {}))
        return [value for value in amounts if isinstance(value, float)]

    def _matches(self, pairs: Sequence[tuple[Term, Term]], bindings: Bindings) -> list[Bindings]:
        self._spend(len(pairs) * (1 + len(bindings)))  # Counting the copies bounds memory too.
        return [new for pattern, value in pairs if match(pattern, value, new := dict(bindings))]

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise MeaningError(f"the query takes more than {MAX_STEPS} steps")


def values(variable: Variable, solutions: Sequence[Bindings]) -> frozenset[Term]:
    """Returns the variable's different values, or raises `MeaningError` if it is left unbound."""
    if not all(variable in solution for solution in solutions):
        raise MeaningError(f"no goal binds {variable.name}")
    return frozenset(solution[variable] for solution in solutions)


def _is_ground(term: Term) -> bool:
    return all(map(_is_ground, term)) if isinstance(term, tuple) else not isinstance(term, Variable)
