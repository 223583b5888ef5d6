"""Puts chosen clauses together as a query, and adds what the user's style implies."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from data_pipeline.values import query_words
from semtag_jax.families.clauses import period_forms
from semtag_jax.families.clauses.inventory import ClauseInventory
from semtag_jax.families.clauses.joins import JoinTree, in_order
from semtag_jax.families.clauses.options import Clause
from semtag_jax.families.clauses.query import (
    GROUP_KEY,
    HOLE,
    MEASURE,
    ClauseQuery,
    Criterion,
    SqlTerm,
)
from semtag_jax.families.clauses.question import ReadQuestion
from semtag_jax.families.clauses.schema import DatabaseSchema, ForeignKey
from semtag_jax.families.clauses.style import outer_join_habit, terms_of

PERIOD_OPERATORS = ("within", "not within", "before", "after", "since", "until")


class QueryLayout(NamedTuple):
    """Some clauses, and the joins that they need.

    Attributes:
        places: The position of the word that asks for each clause.
        tree: The joins of FROM.
        nested_joins: Those of `ClauseQuery`.
    """

    places: Mapping[Clause, int]
    tree: JoinTree
    nested_joins: tuple[ForeignKey, ...] = ()


def needed_relations(clauses: Sequence[Clause], schema: DatabaseSchema) -> frozenset[str]:
    """Returns the relations to join. Conditions on rows that must be absent go in a subquery."""
    conditions = [condition for clause in clauses for condition in clause.conditions]
    absent = {schema.columns[c.operand].relation for c in conditions if c.operator == "absent"}
    needed: set[str] = set()
    for clause in clauses:
        needed |= relations_in(clause.term, schema)
    for condition in conditions:
        named = relations_in(condition.term, schema, condition.operand)
        is_outer = condition.term.is_aggregate or condition.operator in ("absent", "present")
        if is_outer or not named <= absent:
            needed |= named
    # A role exists only through its key: a manager is someone's manager.
    has_roles = {
        key.child
        for key in schema.keys
        if key.parent in needed and schema.relations[key.parent].role == key.column
    }
    return frozenset(needed | has_roles)


def relations_in(term: SqlTerm, schema: DatabaseSchema, operand: str = "") -> set[str]:
    """Returns the relations that a term reads, with those of what it is compared with."""
    relations = {term.relation} if term.relation else set()
    if operand or (term.expression and not term.path):
        paths = HOLE.findall(term.expression + operand)
        relations.update(schema.columns[path].relation for path in paths if path in schema.columns)
    return relations


def is_skewed(term: SqlTerm, tree: JoinTree, schema: DatabaseSchema) -> bool:
    """Returns whether some joins would make a sum or an average take one row several times."""
    is_a_sum = term.function in ("SUM", "AVG", "FORMULA")
    return is_a_sum and all(map(tree.repeats, relations_in(term, schema)))


def assemble(
    layout: QueryLayout, question: ReadQuestion, inventory: ClauseInventory
) -> ClauseQuery:
    """Returns the query of some clauses."""
    places, tree, nested_joins = layout
    style, clauses = inventory.style, sorted(places, key=places.__getitem__)

    def of_slot(*slots: str) -> list[Clause]:
        return [clause for clause in clauses if clause.slot in slots]

    def expanded(shown: Iterable[Clause], listings: Mapping[str, Sequence[str]]) -> list[SqlTerm]:
        terms: list[SqlTerm] = []
        # The rows that are asked for come before what is shown of them.
        for clause in sorted(shown, key=lambda c: (c.slot, c.term.function) != ("select", "ROWS")):
            term = clause.term
            table = inventory.schema.relations[term.relation].table
            terms += terms_of(listings[table], term.relation) if term.function == "ROWS" else [term]
        return terms

    selected = expanded(of_slot("select", "also"), style.listings)
    groups = expanded(of_slot("group"), style.group_keys)
    first = expanded(of_slot("select"), style.listings)[0]
    limit = next((clause.limit for clause in of_slot("limit")), None)
    referents = {MEASURE: first, GROUP_KEY: groups[0]} if groups else {}
    order = [(referents.get(c.term, c.term), c.descends) for c in of_slot("order")]
    conditions = _conditions(places, tree.relations, question, inventory, referents)
    distinct = first.function == "DISTINCT"
    if groups:
        is_shown = len(selected) > 1 or style.does(
            *_habits_of(first, conditions, order, limit), default=True
        )
        measures = selected if is_shown else []
        headings = expanded(of_slot("group"), style.headings)
        selected = measures + headings if style.does("put measure first") else headings + measures
    elif not first.is_aggregate:
        if order and style.shows_order_key(order[0][0]) and first.expression != "*":
            selected.append(order[0][0])
        is_repeated = all(tree.repeats(term.relation) for term in selected)
        distinct |= is_repeated and style.does("merge repeated rows", default=True)
    selected = [
        SqlTerm("", t.expression, t.relation) if t.function == "DISTINCT" else t for t in selected
    ]
    if order and style.does("break ties") and selected[0] != order[0][0] and selected[0].path:
        order.append((selected[0], False))
    assembled = ClauseQuery(
        tuple(dict.fromkeys(selected)),
        conditions,
        tuple(groups),
        tuple(order),
        limit,
        distinct,
        *tree,
        nested_joins=nested_joins,
    )
    is_habit = tree.keys and not conditions and style.does(outer_join_habit(assembled))
    if is_habit or (needs_empty_groups(assembled) and _can_keep_empty_groups(assembled)):
        root = (groups[0] if groups else first).relation
        keys = in_order(root, tree.keys)
        return dataclasses.replace(assembled, root=root, joins=keys, is_outer=True)
    return assembled


def needs_empty_groups(clauses: ClauseQuery) -> bool:
    """Returns whether a group that joins no rows would pass HAVING, as with "under 3 trips"."""
    if not clauses.groups:
        return False
    near = JoinTree(clauses.root, clauses.joins).ancestors(clauses.groups[0].relation)
    tests = [group for group in clauses.conditions if group[0].term.is_aggregate]
    return bool(tests) and all(
        any(
            c.term.function.startswith("COUNT") and c.term.relation not in near and c.holds_for_zero
            for c in group
        )
        for group in tests
    )


def _can_keep_empty_groups(clauses: ClauseQuery) -> bool:
    """Returns whether LEFT JOINs keep them. A condition on the joined rows would drop them."""
    near = JoinTree(clauses.root, clauses.joins).ancestors(clauses.groups[0].relation)
    tested = [condition.term for group in clauses.conditions for condition in group]
    return not clauses.nested_joins and all(
        term.is_aggregate or term.relation in near for term in (*tested, *clauses.groups)
    )


def _habits_of(
    measure: SqlTerm,
    conditions: Iterable[Sequence[Criterion]],
    order: Sequence[tuple[SqlTerm, bool]],
    limit: int | None,
) -> list[str]:
    """Returns the habits that say whether groups show their measure, the closest first."""
    if order and order[0][0] == measure:
        return (
            ["show best measure", "show ranked measure"] if limit == 1 else ["show ranked measure"]
        )
    return ["show tested measure"] if any(group[0].term == measure for group in conditions) else []


def _conditions(
    places: Mapping[Clause, int],
    joined: frozenset[str],
    question: ReadQuestion,
    inventory: ClauseInventory,
    referents: Mapping[SqlTerm, SqlTerm],
) -> tuple[tuple[Criterion, ...], ...]:
    """Two conditions are alternatives if "or" stands between them, or if both cannot hold."""

    def place_of(condition: Criterion) -> tuple[bool, bool]:
        """Returns whether it is in HAVING, and whether it is outside any subquery."""
        return condition.term.is_aggregate, condition.term.relation in joined

    groups: list[list[Criterion]] = []
    previous = 0
    for clause in sorted((c for c in places if c.conditions), key=places.__getitem__):
        first, *others = (
            _resolved(c, clause, question, inventory, referents) for c in clause.conditions
        )
        is_or = any("or" in word.senses for word in question.words[previous : places[clause]])
        is_or |= _is_a_further_period(question, previous, clause) and any(
            group[0].term == first.term for group in groups[-1:]
        )
        rival = next((group for group in groups if _excludes(group[0], first)), None)
        if rival:
            rival[0] = dataclasses.replace(first, values=rival[0].values + first.values)
        elif is_or and groups and place_of(groups[-1][0]) == place_of(first):
            groups[-1].append(first)
        else:
            groups.append([first])
        groups += [[other] for other in others]
        previous = places[clause]
    return tuple(map(tuple, groups))


def _is_a_further_period(question: ReadQuestion, previous: int, clause: Clause) -> bool:
    """Returns whether a clause is the May of "in March and May". No day is in both."""
    if clause.anchor is None or clause.conditions[0].operator != "within":
        return False
    first, second = question.values.get(previous), question.values[clause.anchor]
    if not (first and first.period and second.period):
        return False
    is_apart = first.period.last < second.period.first or second.period.last < first.period.first
    between = question.pieces[first.period.span[1] : second.period.span[0]]
    return is_apart and query_words.lists([piece.strip().lower() for piece in between])


def _excludes(first: Criterion, second: Criterion) -> bool:
    is_equality = first.operator == second.operator == "=" and not first.operand + second.operand
    return is_equality and first.term == second.term


def _resolved(
    condition: Criterion,
    clause: Clause,
    question: ReadQuestion,
    inventory: ClauseInventory,
    referents: Mapping[SqlTerm, SqlTerm],
) -> Criterion:
    """Returns a condition with its dates, and with the aggregate that `MEASURE` stands for."""
    term, operator, form = condition.term, condition.operator, condition.operand
    period = None if clause.anchor is None else question.values[clause.anchor].period
    if operator in PERIOD_OPERATORS:
        assert period and clause.anchor is not None
        kind = inventory.schema.columns[term.path or ""].kind
        said = question.words[clause.anchor].text
        form = period_forms.choose(inventory.repertoire.period_forms, kind, operator, period, said)
    elif operator != "holds":
        return dataclasses.replace(condition, term=referents.get(term, term))
    return Criterion(
        term, "holds", operand=period_forms.filled(form, term.expression, period, question.today)
    )
