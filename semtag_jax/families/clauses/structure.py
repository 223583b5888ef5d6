"""Which clauses fit together, and the features of a whole query."""

import collections
import dataclasses
import enum
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from data_pipeline.values import query_words
from semtag_jax.families.clauses import assembly, options
from semtag_jax.families.clauses.joins import Joiner, JoinTree
from semtag_jax.families.clauses.options import Clause, ClauseOption
from semtag_jax.families.clauses.query import GROUP_KEY, MEASURE, Criterion, SqlTerm
from semtag_jax.families.clauses.question import ReadQuestion, stems_of
from semtag_jax.families.clauses.schema import DatabaseSchema


class Has(enum.IntFlag):
    """What some clauses give a query."""

    COLUMN = enum.auto()
    AGGREGATE = enum.auto()
    GROUP = enum.auto()
    HAVING = enum.auto()
    ORDER = enum.auto()
    LIMIT = enum.auto()


class Demands(NamedTuple):
    """What a clause gives, what must be there before it, and what must not."""

    gives: int = 0
    needs: int = 0
    forbids: int = 0


def demands(clause: Clause) -> Demands:
    """Returns the demands of a clause, when the slots are filled in the order of the search."""
    if clause.slot == "also":
        return Demands(needs=Has.AGGREGATE if clause.term.is_aggregate else Has.COLUMN)
    if clause.slot == "select" and clause.term.is_aggregate:
        return Demands(Has.AGGREGATE, forbids=Has.COLUMN | Has.AGGREGATE)
    if clause.slot == "select":
        return Demands(Has.COLUMN, forbids=Has.COLUMN | Has.AGGREGATE | Has.HAVING)
    if clause.slot == "group":
        return Demands(Has.GROUP, Has.AGGREGATE)
    if clause.slot == "order":
        is_of_groups = clause.term in (MEASURE, GROUP_KEY)
        return Demands(Has.ORDER, Has.GROUP if is_of_groups else Has.COLUMN, Has.ORDER)
    if clause.slot == "limit":
        return Demands(Has.LIMIT, Has.ORDER if clause.anchor is None else 0, Has.LIMIT)
    if any(condition.term.is_aggregate for condition in clause.conditions):
        return Demands(Has.HAVING, forbids=Has.COLUMN)
    return Demands()


class WholeQuery(NamedTuple):
    """The joins of some clauses, the relations that only those name, and the query's features."""

    tree: JoinTree
    through: frozenset[str]
    features: list[str]


@dataclasses.dataclass(frozen=True, eq=False)
class StructureReader:
    """Judges whole sets of clauses about one database."""

    schema: DatabaseSchema
    joiner: Joiner

    def whole(self, clauses: Sequence[Clause], question: ReadQuestion) -> WholeQuery | None:
        """Returns None if the clauses make no query."""
        slots: dict[str, list[Clause]] = collections.defaultdict(list)
        for clause in clauses:
            slots[clause.slot].append(clause)
        needed = assembly.needed_relations(clauses, self.schema)
        if not (slots["select"] and (tree := self.joiner.tree(needed))):
            return None
        head = slots["select"][0].term
        conditions = [condition for clause in clauses for condition in clause.conditions]
        has_having = any(condition.term.is_aggregate for condition in conditions)
        if not _has_a_sound_shape(head, slots, has_having):
            return None
        if not all(self._is_sound(condition, head, tree, question) for condition in conditions):
            return None
        if not head.expression and self._is_denied(head.relation, question):
            return None
        features = [
            *("join" for _ in tree.keys),
            *self._of_shape(head, slots, has_having, question),
            *self._of_selections(head, slots, tree),
            *self._of_conditions(head, clauses, slots, tree),
        ]
        return WholeQuery(tree, tree.relations - needed, features)

    def _is_sound(
        self, condition: Criterion, head: SqlTerm, tree: JoinTree, question: ReadQuestion
    ) -> bool:
        if condition.operator in ("absent", "present"):
            child = self.schema.columns[condition.operand].relation
            is_contrary = condition.operator == "present" and self._is_denied(child, question)
            return child not in tree.relations and not is_contrary
        if head.is_aggregate and condition.term == head:  # `MEASURE` says the same.
            return False
        return bool(question.today) or "⟦today" not in condition.operand

    def _is_denied(self, relation: str, question: ReadQuestion) -> bool:
        """Returns whether a relation's rows are what "no trips" denies."""
        stems = stems_of(self.schema.relations[relation].table)
        return bool(stems) and stems <= question.denied_stems

    def _of_shape(
        self,
        head: SqlTerm,
        slots: dict[str, list[Clause]],
        has_having: bool,
        question: ReadQuestion,
    ) -> Iterator[str]:
        group, order, limit = (bool(slots[slot]) for slot in ("group", "order", "limit"))
        yield f"group={group} order={order} having={has_having}"
        yield f"{head.action} group={group} order={order} having={has_having}"
        senses = question.senses
        if not group:
            yield f"{question.opening} {self._what_it_shows(head)}"
        column = self.schema.columns.get(head.path or "")
        if column and head.function in ("MIN", "MAX"):
            names = stems_of(column.name) - stems_of(column.table) or stems_of(column.name)
            if question.topics.isdisjoint(names | {"date"} if column.is_dated else names):
                yield "extreme of an unnamed column"
            if not group and question.noun_before_a_superlative in stems_of(column.table):
                yield "extreme of the rows that are asked for"
        if replaces_asked_rows(head, slots["group"] + slots["also"], question, self.schema):
            yield "number in place of rows"
            yield f"{head} in place of rows"
        if limit and not order:
            yield "limit without order"

        if order:
            is_ranked = "sorted" not in senses and not senses.isdisjoint(query_words.EXTREMES)
            is_unsaid = limit and slots["limit"][0].anchor is None
            if question.lists_extremes:
                yield "order by a listed extreme"
            if is_unsaid and "group" in senses:
                yield "limit of 1 for each"
            yield f"superlative={is_ranked} limit={'unsaid' if is_unsaid else limit}"
        for term in (clause.term for clause in slots["also"] if not question.enumerates):
            yield "also unasked"
            yield f"{head} with {term}"
        for _ in slots["group"][1:]:
            yield f"another group with and={question.enumerates}"

    def _what_it_shows(self, head: SqlTerm) -> str:
        kind = options.kind_of(head, self.schema)
        if kind != "date" and head.is_aggregate:
            return "aggregate"
        return kind if kind in ("date", "rows") else "column"

    def _of_selections(
        self, head: SqlTerm, slots: dict[str, list[Clause]], tree: JoinTree
    ) -> Iterator[str]:
        for term in (clause.term for clause in slots["select"] + slots["also"]):
            if assembly.is_skewed(term, tree, self.schema):
                near = tree.ancestors(term.relation)
                is_nestable = all(clause.term.relation in near for clause in slots["group"])
                yield "sums rows that others select" if is_nestable else "sums repeated rows"
            elif tree.repeats(term.relation):
                yield f"{term.action} of repeated rows"
            if term.relation != head.relation:
                yield "selects from two relations"
            if term.function == "DISTINCT" and slots["also"]:
                yield "one of several selections is distinct"

        for term in (clause.term for clause in slots["group"]):
            yield f"{head} by {term}"
            yield f"{head} by {term.relation} order={bool(slots['order'])}"
            if term.function == "ROWS":
                yield f"measures a {direction(tree, term.relation, head.relation)} of each row"
            if term.expression and term.expression == head.expression:
                yield "groups what it measures"
        for term in (clause.term for clause in slots["order"] if clause.term.relation):
            yield f"order {direction(tree, head.relation, term.relation)}"
            if term.expression == head.expression:
                yield "orders what it selects"

    def _of_conditions(
        self,
        head: SqlTerm,
        clauses: Sequence[Clause],
        slots: dict[str, list[Clause]],
        tree: JoinTree,
    ) -> Iterator[str]:
        shown = [clause.term for clause in slots["select"] + slots["also"] + slots["group"]]
        filtered = [c.term.relation for clause in clauses for c in clause.conditions]
        tested = set()
        for clause in clauses:
            for condition in clause.conditions:
                term = condition.term
                if term.is_aggregate:
                    yield f"having on {head.action}"
                    continue
                kind = options.kind_of(term, self.schema)
                yield f"{clause.slot} {kind} {direction(tree, head.relation, term.relation)}"
                yield f"{head.relation} where {term}"
                if any(further.term == term for further in slots["also"]):
                    yield f"also shows a tested {kind}"
                is_equality = condition.operator == "=" and not condition.operand
                if is_equality and len(condition.values) == 1:
                    yield from self._of_an_equality(head, term, shown, filtered)
                if term in tested and kind != "number":
                    yield f"tests a {kind} twice"
                tested.add(term)

    def _of_an_equality(
        self, head: SqlTerm, fixed: SqlTerm, shown: Sequence[SqlTerm], filtered: Sequence[str]
    ) -> Iterator[str]:
        if any(term.expression == fixed.expression for term in shown):
            yield "shows what it fixes"
        relation = self.schema.relations[fixed.relation]
        if fixed.path not in [f"{relation.name}.{name}" for name in (relation.label, relation.key)]:
            return
        if filtered.count(relation.name) > 1:
            yield "narrows a named row"
        if any(term.relation == relation.name and not term.expression for term in shown):
            yield "lists the row that it names"
        else:
            yield f"{head.action} of a named row={head.relation == relation.name}"
            if head.path and not head.is_aggregate and head.relation != relation.name:
                yield f"{head} of a named {relation.name}"


def replaces_asked_rows(
    head: SqlTerm, others: Sequence[Clause], question: ReadQuestion, schema: DatabaseSchema
) -> bool:
    """Returns whether a term is such as MAX(wage), where a question asks for "the best paid cook".

    The `others` are its groups and further selections, which may show the rows after all. Rows
    with no name may be known by a number, so "the largest payment" may be an amount.
    """
    at = question.head_noun
    if at is None or any(options.kind_of(clause.term, schema) != "number" for clause in others):
        return False
    noun, relation = question.words[at], schema.relations[head.relation]
    is_one_row = noun.value and f"{relation.table}.{relation.label}" in noun.value.cells
    if is_one_row or not question.is_a_row_of(at, relation.table):
        return False
    is_ranked = at > 0 and bool(question.words[at - 1].senses & query_words.EXTREMES)
    if head.function == "COUNT":
        return is_ranked
    column = schema.columns.get(head.path or "")
    if not column or column.kind != "number":
        return False
    if noun.key in (stems_of(column.name) - stems_of(column.table) or stems_of(column.name)):
        return False
    return bool(relation.label) or not (is_ranked or head.function in ("", "SUM"))


def ignored_senses(question: ReadQuestion, chosen: Iterable[ClauseOption]) -> Iterator[str]:
    """Yields a feature for each word that asks for an operator which a finished query lacks."""
    symbols = {tag.symbol for option in chosen for tag in option.tags}
    for word in question.words:
        # A count is no answer to "most", though the word may ask for one too.
        if word.senses and symbols.isdisjoint(
            word.senses & query_words.EXTREMES or word.all_senses
        ):
            yield f"ignores {min(word.senses & query_words.EXTREMES or word.senses)}"


def _has_a_sound_shape(head: SqlTerm, slots: dict[str, list[Clause]], has_having: bool) -> bool:
    rows = SqlTerm("ROWS", "", head.relation)
    groups_single_rows = any(clause.term == rows for clause in slots["group"])
    return not (
        groups_single_rows
        or (has_having and not slots["group"])
        or (head.is_aggregate and slots["limit"] and not slots["order"])
        or any(clause.term == head for clause in slots["also"])
    )


def direction(tree: JoinTree, head: str, other: str) -> str:
    """Returns where a relation lies from the head's. Each row has one of a "parent"."""
    if other == head:
        return "here"
    return "parent" if other in tree.ancestors(head) else "child"
