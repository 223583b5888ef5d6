"""Finds the clauses that a training pair's words ask for, which is the inverse of `assembly`."""

import dataclasses
import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from semtag_jax.families.clauses import assembly, joins, period_forms, query
from semtag_jax.families.clauses.options import Clause
from semtag_jax.families.clauses.query import (
    GROUP_KEY,
    MEASURE,
    ClauseQuery,
    Criterion,
    InexpressibleError,
    SqlTerm,
)
from semtag_jax.families.clauses.question import ReadQuestion
from semtag_jax.families.clauses.schema import DatabaseSchema
from semtag_jax.families.clauses.style import QueryStyle, terms_of
from semtag_jax.families.clauses.style_learning import grouped_relation
from semtag_jax.families.clauses.value_roles import ValueRoles, period_operator


class Derivation(NamedTuple):
    """The clauses of a pair, and each form that it shows for a period, after its key."""

    clauses: list[Clause]
    period_forms: list[tuple[str, str]]


def derive(
    gold: ClauseQuery, question: ReadQuestion, roles: ValueRoles, generic: Collection[Clause]
) -> Derivation:
    """Raises `InexpressibleError` if no clauses would give the query.

    `generic` has the tests that any question may have. Other conditions that no value anchors
    become one test together.
    """
    schema, style = roles.inventory.schema, roles.inventory.style
    clauses = list(_grouped(gold, schema) if gold.groups else _ungrouped(gold, style, schema))
    measure = clauses[0].term if gold.groups else None
    pending = _atoms(_with_ranges(gold, question), measure)
    has_alternatives = any(len({c.term for c in group}) > 1 for group in gold.conditions)
    if has_alternatives and not any("or" in word.senses for word in question.words):
        raise InexpressibleError("an OR that no word says")

    forms, limit = list[tuple[str, str]](), gold.limit
    # A number that is compared chooses first, so that an equal one is left to be the limit.
    compared = [at for at in question.values if question.comparison(at, query.COMPARISONS)]
    for at in dict.fromkeys([*compared, *question.values]):
        *listed, skip = (option.clause for option in roles.options(question, at))
        clause = _by_its_dates(listed, pending, question, schema, forms)
        clause = clause or _by_its_values(listed, pending)
        if not clause and limit is not None:
            clause = next((c for c in listed if c.limit == limit), None)
            limit = None if clause else limit
        clauses.append(clause or skip)
    if limit is not None:
        if not gold.order:
            raise InexpressibleError("a LIMIT with no order and no number")
        clauses.append(Clause("limit", limit=limit))
    clauses += _tests(pending, clauses, question, schema, generic)

    needed = assembly.needed_relations(clauses, schema)
    for key in gold.joins:
        if key.child in joins.leaves(gold.joins) - needed and key.parent in needed:
            clauses.append(Clause("test", conditions=(query.reference(key, "present"),)))
    return Derivation(clauses, forms)


def _grouped(gold: ClauseQuery, schema: DatabaseSchema) -> Iterator[Clause]:
    """Yields the aggregates, of which the first is the measure, then the groups and the order."""
    tested = [condition.term for group in gold.conditions for condition in group]
    ranked = [term for term, _ in gold.order[:1] if term.is_aggregate]
    shown = [term for term in gold.selected if term.is_aggregate]
    if shown and not set(ranked) <= set(shown):
        raise InexpressibleError("an order by an aggregate other than those selected")
    if not (measures := [*ranked, *shown] or [term for term in tested if term.is_aggregate][:1]):
        raise InexpressibleError("groups with no aggregate")
    yield from _selections(measures)
    if relation := grouped_relation(gold, schema):
        yield Clause("group", SqlTerm("ROWS", "", relation))
    referring = {f"{key.child}.{key.column}" for key in gold.joins if key.parent == relation}
    for term in gold.groups:
        if term.relation != relation and term.path not in referring:
            yield Clause("group", term)
    for _, descends in gold.order[:1]:
        yield Clause("order", MEASURE if ranked else GROUP_KEY, descends=descends)


def _ungrouped(gold: ClauseQuery, style: QueryStyle, schema: DatabaseSchema) -> Iterator[Clause]:
    terms = list(gold.selected)
    if len({term.is_aggregate for term in terms}) > 1:
        raise InexpressibleError("an aggregate beside a column, with no GROUP BY")
    relation = terms[0].relation
    listing = terms_of(style.listings[schema.relations[relation].table], relation)
    if gold.order and style.shows_order_key(key := gold.order[0][0]) and key not in listing:
        terms = [terms[0], *(term for term in terms[1:] if term != key)]
    if set(listing) <= set(terms):
        terms = [SqlTerm("ROWS", "", relation), *(term for term in terms if term not in listing)]
    elif gold.distinct and not terms[0].function and terms[0].path:
        terms[0] = dataclasses.replace(terms[0], function="DISTINCT")
    for place, term in enumerate(terms):
        if [term] == terms_of(style.listings[schema.relations[term.relation].table], term.relation):
            terms[place] = SqlTerm("ROWS", "", term.relation)
    yield from _selections(terms)
    yield from (Clause("order", term, descends=descends) for term, descends in gold.order[:1])


def _selections(terms: Sequence[SqlTerm]) -> Iterator[Clause]:
    head, *others = dict.fromkeys(terms)
    yield Clause("select", head)
    yield from (Clause("also", term) for term in others)


def _with_ranges(gold: ClauseQuery, question: ReadQuestion) -> list[Criterion]:
    """Returns all the conditions, with BETWEEN for the two ends of a range that is said."""
    conditions = [condition for group in gold.conditions for condition in group]
    ranges = [value.numbers for value in question.values.values() if value.is_range]
    for low, high in itertools.permutations(list(conditions), 2):
        ends = low.values + high.values
        if (low.term, low.operator, high.operator) == (high.term, ">=", "<=") and ends in ranges:
            conditions = [c for c in conditions if c not in (low, high)]
            conditions.append(Criterion(low.term, "between", ends))
    return conditions


def _atoms(conditions: Iterable[Criterion], measure: SqlTerm | None = None) -> list[Criterion]:
    """Returns a condition for each value of a list."""
    atoms = []
    for condition in conditions:
        if condition.term == measure:
            condition = dataclasses.replace(condition, term=MEASURE)
        if condition.operator in ("=", "!=") and len(condition.values) > 1:
            atoms += [dataclasses.replace(condition, values=(value,)) for value in condition.values]
        else:
            atoms.append(condition)
    return atoms


def _by_its_values(listed: Sequence[Clause], pending: list[Criterion]) -> Clause | None:
    """Returns the clause whose conditions are pending, and takes those out."""

    def folded(condition: Criterion) -> Criterion:
        values = tuple(str(value).lower() for value in condition.values)
        return dataclasses.replace(condition, values=values)

    known = set(map(folded, pending))
    for clause in listed:
        if (atoms := set(map(folded, _atoms(clause.conditions)))) and atoms <= known:
            pending[:] = [condition for condition in pending if folded(condition) not in atoms]
            return clause
    return None


def _by_its_dates(
    listed: Sequence[Clause],
    pending: list[Criterion],
    question: ReadQuestion,
    schema: DatabaseSchema,
    forms: list[tuple[str, str]],
) -> Clause | None:
    """Returns the clause of a period that pending tests write, takes those out, and notes how."""
    for clause in (
        c for c in listed if c.conditions and c.conditions[0].operator in assembly.PERIOD_OPERATORS
    ):
        (condition,), at = clause.conditions, clause.anchor or 0
        term, period = condition.term, question.values[at].period
        assert period
        side = period_operator(question, at)
        written = {}
        for test in pending:
            if test.operator == "holds" and set(query.HOLE.findall(test.operand)) == {term.path}:
                template = test.operand.replace(term.expression, query.SUBJECT)
                if form := period_forms.form_of(template, side, period, question.today):
                    written[test] = form
        if written:
            pending[:] = [test for test in pending if test not in written]
            if condition.operator == side:
                form, kind = " AND ".join(written.values()), schema.columns[term.path or ""].kind
                scopes = period_forms.scopes(form, kind, side, period, question.words[at].text)
                forms += [(scope, form) for scope in scopes]
            return clause
    return None


def _tests(
    pending: Sequence[Criterion],
    clauses: Sequence[Clause],
    question: ReadQuestion,
    schema: DatabaseSchema,
    generic: Collection[Clause],
) -> list[Clause]:
    """Returns the clauses for conditions whose constants, if they have any, may be remembered."""
    tests = [Clause("test", conditions=(condition,)) for condition in pending]
    if all(test in generic for test in tests):
        return tests
    skipped = [question.values[c.anchor or 0] for c in clauses if c.slot == "skip"]
    conditions = []
    for condition in pending:
        column = schema.columns.get(condition.term.path or "")
        has_text = any(isinstance(value, str) for value in condition.values)
        is_a_name = has_text and not (column and (column.is_closed or column.flags))
        is_a_key = bool(condition.values and column and column.kind == "key")
        is_unread = any(value.match != "partial" for value in skipped)
        if is_a_name or is_a_key or is_unread or condition.source:
            raise InexpressibleError("a value that is not read from the question")
        if condition.operator == "holds":
            form = period_forms.form_of(condition.operand, "", None, question.today)
            if not form:
                raise InexpressibleError("a date that is not read from the question")
            if "SELECT" in form:
                raise InexpressibleError("a subquery of no known form")
            condition = dataclasses.replace(condition, operand=form)
        conditions.append(condition)
    return [Clause("test", conditions=_with_lists(conditions))]


def _with_lists(atoms: Iterable[Criterion]) -> tuple[Criterion, ...]:
    """Undoes `_atoms`."""
    conditions: dict[object, Criterion] = {}
    for atom in sorted(atoms, key=str):
        key = (atom.term, atom.operator) if atom.operator in ("=", "!=") and atom.values else atom
        earlier = conditions[key].values if key in conditions else ()
        conditions[key] = dataclasses.replace(atom, values=earlier + atom.values)
    return tuple(conditions.values())
