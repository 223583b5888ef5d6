"""Moves joined rows into a subquery, where a plain join would answer another question.

"Ships with no trip to Peru" are not those with a trip elsewhere, and "the total weight of ships
with a trip to Peru" must not count a ship once for each trip.
"""

import dataclasses
import itertools
from collections.abc import Mapping
from typing import NamedTuple

from semtag_jax.families.clauses import joins, naming, query, style
from semtag_jax.families.clauses.assembly import QueryLayout, is_skewed, relations_in
from semtag_jax.families.clauses.joins import JoinTree
from semtag_jax.families.clauses.options import Clause, ClauseOption, WordTag
from semtag_jax.families.clauses.proposal import Proposal
from semtag_jax.families.clauses.query import SqlTerm
from semtag_jax.families.clauses.schema import DatabaseSchema, ForeignKey

_AFFIRMATIVES = {negative: operator for operator, negative in query.OPPOSITES.items()}


class Denial(NamedTuple):
    """A negative clause, and the position of the word that makes it about all the joined rows."""

    option: ClauseOption
    at: int


def layout(proposal: Proposal) -> QueryLayout:
    """Returns a proposal's clauses and joins, with any subquery that they need and can have."""
    nested = exclusion(proposal) if denials(proposal) else _without_repeats(proposal)
    return nested or QueryLayout(proposal.places, proposal.tree)


def denials(proposal: Proposal) -> list[Denial]:
    """Returns the negative conditions on rows of which the head may have many.

    In "ships with trips that are not to Peru", the trips are named first. The negation is then
    about each of them, and is no denial.
    """
    words, tree = proposal.question.words, proposal.tree
    many = tree.relations - tree.ancestors(proposal.head.relation)
    denying = proposal.question.denials
    tests = [option for option in proposal.options if option.clause.conditions]
    negative = list(filter(_is_negated, tests))
    if not negative:  # Those who "never paid" are not those with an unpaid bill.
        denying = [at for at in denying if "absent" in words[at].senses]
        marks = {WordTag("modifier", "not"), WordTag("modifier", "null")}
        negative = [option for option in tests if marks.intersection(option.tags)]
    denied = []
    for option in negative:
        term, anchor = option.clause.conditions[0].term, option.clause.anchor
        earlier = [at for at in denying if anchor is None or at < anchor]
        if earlier and term.relation in many and not term.is_aggregate:
            table = f"table {proposal.schema.relations[term.relation].table}"
            if not proposal.names_outright([table])[: earlier[-1]].any():
                denied.append(Denial(option, earlier[-1]))
    return denied


def exclusion(proposal: Proposal) -> QueryLayout | None:
    """Returns the layout in which the denied rows are absent, if one subquery says all of that."""
    (option, at), *others = denials(proposal)
    clause, words = option.clause, proposal.question.words
    condition = clause.conditions[0]
    # "No more than 5" compares, and denies no row.
    if others or not _is_negated(option) or words[at + 1].senses & {">", "<"}:
        return None
    key, branch = next(
        (key, branch)
        for key, branch in proposal.tree.branches(proposal.head.relation).items()
        if condition.term.relation in branch.relations
    )
    if _may_name_earlier(proposal, branch, at):
        return None
    places = {other: place for other, place in proposal.places.items() if other != clause}
    if condition.operator == "absent":
        onward = next(
            k for k in proposal.schema.keys if f"{k.child}.{k.column}" == condition.operand
        )
        branch = branch._replace(keys=(*branch.keys, onward))
    else:
        affirmed = dataclasses.replace(condition, operator=_AFFIRMATIVES[condition.operator])
        places[dataclasses.replace(clause, conditions=(affirmed,))] = proposal.places[clause]
    # In "trips in May but none in June", the denial does not reach all the conditions on trips.
    for other, place in places.items():
        is_inside = any(c.term.relation in branch.relations for c in other.conditions)
        if is_inside and not (at < place and proposal.question.is_one_phrase(at, place)):
            return None
    return _nested(proposal, places, {key: branch}, "absent")


def _may_name_earlier(proposal: Proposal, branch: JoinTree, at: int) -> bool:
    """Returns whether a word before a denial may be the "voyages" of "voyages not to Peru"."""
    tables = (f"table {proposal.schema.relations[name].table}" for name in branch.relations)
    is_nameless = ~naming.names_outright(proposal.likeness).any(axis=1)
    is_synonym = proposal.may_name(tables) & is_nameless
    earlier = itertools.compress(proposal.question.words[:at], is_synonym)
    return any(map(naming.is_content, earlier))


def _is_negated(option: ClauseOption) -> bool:
    is_absent = option.clause.conditions[0].operator == "absent"
    return is_absent or WordTag("operator", "not") in option.tags


def skewed_terms(proposal: Proposal, tree: JoinTree) -> list[SqlTerm]:
    """Returns the selected sums that some joins would inflate, as no training query does."""
    habits = proposal.interpreter.knowledge.style
    return [
        term
        for term in (option.clause.term for option in proposal.of_slots("select", "also"))
        if is_skewed(term, tree, proposal.schema) and not habits.does(style.repeating_habit(term))
    ]


def _without_repeats(proposal: Proposal) -> QueryLayout | None:
    if not skewed_terms(proposal, proposal.tree):
        return None
    branches = proposal.tree.branches(proposal.head.relation)
    return _nested(proposal, proposal.places, branches, "present")


def _nested(
    proposal: Proposal,
    places: Mapping[Clause, int],
    branches: Mapping[ForeignKey, JoinTree],
    operator: str,
) -> QueryLayout | None:
    """Cuts some branches off the joins, unless the rest of the query needs their rows."""
    inside = frozenset().union(*(branch.relations for branch in branches.values()))
    has_roles = any(proposal.schema.relations[key.parent].role for key in branches)
    if has_roles or "or" in proposal.question.senses:
        return None
    if any(_needs_joined(clause, inside, proposal.schema) for clause in places):
        return None
    tests = {
        Clause("test", conditions=(query.reference(key, operator),)): len(proposal.question.words)
        for key in branches
    }
    root = proposal.head.relation
    kept = joins.in_order(root, (key for key in proposal.tree.keys if key not in branches))
    nested_joins = tuple(key for branch in branches.values() for key in branch.keys)
    return QueryLayout({**places, **tests}, JoinTree(root, kept), nested_joins)


def _needs_joined(clause: Clause, inside: frozenset[str], schema: DatabaseSchema) -> bool:
    """Returns whether a clause shows some relations, sums them up or compares them with others."""
    if clause.slot != "through" and relations_in(clause.term, schema) & inside:
        return True
    for condition in clause.conditions:
        named = relations_in(condition.term, schema, condition.operand)
        if named & inside and (condition.term.is_aggregate or named - inside):
            return True
    return False
