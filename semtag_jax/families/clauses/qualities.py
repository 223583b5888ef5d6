"""Checks that a quality, such as an age or a weight, is that of the thing which is asked about.

Each check yields a sentence for each fault that it finds, as those of `checks` do.
"""

import itertools
from collections.abc import Iterator, Sequence

from data_pipeline.values import query_words
from semtag_jax.families.clauses import naming, query
from semtag_jax.families.clauses.proposal import Proposal
from semtag_jax.families.clauses.question import ReadQuestion, stems_of
from semtag_jax.families.clauses.schema import SchemaColumn

_ORIGINS = frozenset[str]().union(*map(stems_of, query_words.ORIGINS))


def of_other_columns(proposal: Proposal) -> Iterator[str]:
    """Objects to "the tallest ship" if the query has no height, or only that of its sailors."""
    question = proposal.question
    for at, word in enumerate(question.words):
        if word.plain not in query_words.OF_ONE_QUALITY:
            continue
        tables = _described_tables(proposal, at)
        columns = (c for c in _columns(proposal) if not tables or c.table in tables)
        if not any(_is_the_quality(proposal, at, column) for column in columns):
            yield f'no column of the query is what "{question.typed(at)}" compares'


def of_other_rows(proposal: Proposal) -> Iterator[str]:
    """Objects to the ages of a ship's sailors for "how old is Puffin", if no word says "sailors".

    A thing does have the values of its events, as a ship has the fares of its trips. It also has
    the texts of what it belongs to, as a sailor has the port of a ship.
    """
    head, question, schema = proposal.head, proposal.question, proposal.schema
    column = schema.columns.get(head.path or "")
    if not column or head.is_aggregate:
        return
    holder = schema.relations[column.relation]
    names = [f"table {holder.table}", *([f"role {holder.role}"] if holder.role else [])]
    is_measure = column.kind == "number" or column.is_dated
    if column.name == holder.label or not (holder.label or question.opening == "how"):
        return
    for clause, _, features in proposal.of_slots("filter"):
        at, named = clause.anchor or 0, clause.conditions[0].term.relation
        if "cell label=True" not in features or named == holder.name:
            continue
        if not is_measure and holder.name in proposal.tree.ancestors(named):
            continue
        if _names_a_table(proposal, names, column):
            continue
        is_usual = proposal.is_trained(f"{head} of a named {named}")
        if _has_the_quality(question, at, is_measure=is_measure) and not is_usual:
            yield f'"{question.typed(at)}" has no {column.name}: that is a column of {column.table}'


def dates_for_ages(proposal: Proposal) -> Iterator[str]:
    """Objects to a date for "how old is Puffin", unless the pairs answer in that way."""
    column = proposal.schema.columns.get(proposal.head.path or "")
    if not (column and column.is_dated):
        return
    symbol = f"column {column.stored}"
    is_naming, place = proposal.may_name([symbol]), proposal.interpreter.naming.places[symbol]
    words = list(itertools.compress(proposal.question.words, is_naming))
    is_usual = naming.is_aligned(proposal.likeness[is_naming, place]).any()
    if words and all(word.text in query_words.ASKING_AGE for word in words) and not is_usual:
        yield f"the question asks for an age, and {column.stored} is a date"


def _columns(proposal: Proposal) -> list[SchemaColumn]:
    """Returns the query's columns. "The heaviest ship" is no sum of weights, unless it says so."""
    terms = [c.term for c in proposal.conditions] + [o.clause.term for o in proposal.options]
    if "sum" not in proposal.question.senses and proposal.of_slots("group"):
        terms = [term for term in terms if term.function != "SUM"]
    paths = (path for term in terms for path in query.HOLE.findall(term.expression))
    return [proposal.schema.columns[path] for path in paths if path in proposal.schema.columns]


def _described_tables(proposal: Proposal, at: int) -> set[str]:
    """Returns the tables that the nouns after an adjective name, or else the words before it."""
    question = proposal.question
    following = range(at + 1, len(question.words))
    nouns = list(itertools.takewhile(lambda i: not question.words[i].is_filler, following))
    tables = {relation.table for relation in proposal.schema.relations.values()}

    def is_described(table: str) -> bool:
        is_naming = proposal.may_name([f"table {table}"])
        return any(is_naming[i] or question.is_a_row_of(i, table) for i in nouns or range(at))

    return set(filter(is_described, tables))


def _is_the_quality(proposal: Proposal, at: int, column: SchemaColumn) -> bool:
    """Any date makes an event old. A thing with a name is as old as the date of its origin."""
    if proposal.may_name([f"column {column.stored}"])[at]:
        return True
    if not (column.is_dated and "age" in query_words.subjects(proposal.question.words[at].plain)):
        return False
    is_event = not proposal.schema.relations[column.relation].label
    return is_event or not _ORIGINS.isdisjoint(stems_of(column.name)) or proposal.is_named(column)


def _names_a_table(proposal: Proposal, names: Sequence[str], column: SchemaColumn) -> bool:
    """Returns whether a word stands for a column's table or its rows, and not for the column."""
    question = proposal.question
    is_table = proposal.may_name(names) & ~proposal.may_name([f"column {column.stored}"])
    is_table |= proposal.names_outright(names)
    return is_table.any() or any(question.is_a_row_of(at, column.table) for at in question.values)


def _has_the_quality(question: ReadQuestion, at: int, *, is_measure: bool) -> bool:
    """Returns whether a name is as in "Ana's age" or "how old is Ana", and not "ages in Peru"."""
    skipped = query_words.TITLES | query_words.ARTICLES
    previous = next((w.text for w in reversed(question.words[:at]) if w.text not in skipped), "")
    if question.is_possessive(at) or not previous:
        return True
    if is_measure:
        return previous not in query_words.PREPOSITIONS - query_words.ATTRIBUTING
    return previous in query_words.ATTRIBUTING and all(
        w.is_filler for w in question.words[at + 1 :]
    )
