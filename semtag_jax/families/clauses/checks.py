"""Why a query cannot be what a question asks: it leaves words out, or has what no word asks for."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from data_pipeline import text
from data_pipeline.values import query_words, units
from semtag_jax.families.clauses import assembly, naming, structure
from semtag_jax.families.clauses.knowledge import Interpreter
from semtag_jax.families.clauses.naming import Likenesses
from semtag_jax.families.clauses.options import Clause, ClauseOption, WordTag
from semtag_jax.families.clauses.query import MEASURE, Criterion, SqlTerm
from semtag_jax.families.clauses.question import ReadQuestion
from semtag_jax.families.clauses.style import terms_of

_NEGATIVE = frozenset({"not", "absent", "null", "!="})
_COMPARING = (">", ">=", "<", "<=", "before", "after", "since", "until")


def unexplained(
    chosen: Sequence[ClauseOption], likeness: Likenesses, symbols: Mapping[str, int]
) -> list[int]:
    """Returns the positions of the words that are no value of a query, and name nothing in it."""
    places = [symbols[tag.symbol] for option in chosen for tag in option.tags]
    values = {option.clause.anchor for option in chosen if option.clause.slot != "skip"}
    is_explained = naming.may_name(likeness[:, places]).any(axis=1)
    # "Cheapest" is about a price, but a query that only shows prices has not answered it.
    extremes = [symbols[sense] for sense in query_words.EXTREMES]
    is_superlative = likeness[:, extremes, naming.SENSE].any(axis=1)
    is_outright = naming.names_outright(likeness[:, places]).any(axis=1)
    is_explained = np.where(is_superlative, is_outright, is_explained)
    return [at for at in np.flatnonzero(~is_explained).tolist() if at not in values]


def objections(
    question: ReadQuestion,
    chosen: Sequence[ClauseOption],
    likeness: Likenesses,
    interpreter: Interpreter,
) -> Iterator[str]:
    """Yields a sentence for each reason to decline."""
    if left_out := _left_out(question, chosen, likeness, interpreter):
        quoted = ", ".join(f'"{typed}"' for typed in dict.fromkeys(map(question.typed, left_out)))
        yield f"the query does not account for {quoted}"
    for clause in _unasked(question, chosen, likeness, interpreter):
        yield f"no word of the question asks for {clause}"
    for at in _stray_numbers(question, chosen, likeness, interpreter):
        yield f'no word says what "{question.typed(at)}" is a number of'
    for clause in _tests_of_single_rows(question, chosen, likeness, interpreter):
        yield f"{clause} would test rows one by one, but the question is about them together"
    for at in _values_that_also_rank(question, chosen):
        yield f'the query takes "{question.typed(at)}" both as a value and as a superlative'
    for term in _nulls_that_may_be_zeros(question, chosen, interpreter):
        yield f"the question does not say whether {term} is 0 or missing"
    for at in _denied_tables(question, chosen, likeness, interpreter):
        yield f'the query requires "{question.typed(at)}", which the question denies'
    for at, term in _other_units(question, chosen):
        yield f'{term} is not measured in "{question.typed(at)}"'
    head, *others = (o.clause.term for o in chosen if o.clause.slot in ("select", "also"))
    if not others and _is_given(head, _conditions(chosen), interpreter):
        yield "the query would only repeat a value that the question gives"


def _left_out(
    question: ReadQuestion,
    chosen: Sequence[ClauseOption],
    likeness: Likenesses,
    interpreter: Interpreter,
) -> list[int]:
    """Returns the positions of the unexplained words that may matter."""
    symbols, words, idle = interpreter.naming.places, question.words, interpreter.knowledge.idle
    columns = [symbols[t.symbol] for o in chosen for t in o.tags if t.symbol.startswith("column ")]

    def is_harmless(at: int) -> bool:
        word = words[at]
        if "or" in word.senses:
            return len(_conditions(chosen)) > 1 or word.key in idle
        follows_a_column = at > 0 and naming.names_outright(likeness[at - 1, columns]).any()
        if follows_a_column and word.text in query_words.AFTER_A_NAME:
            return True
        return word.is_filler or word.key in idle or _only_links(question, at, chosen, likeness)

    left_out = [at for at in unexplained(chosen, likeness, symbols) if not is_harmless(at)]
    # One negative clause cannot explain two words that negate.
    negations = [at for at, w in enumerate(words) if "not" in w.senses and w.key not in idle]
    return sorted({*left_out, *negations[sum(map(_may_negate, chosen)) :]})


def _unasked(
    question: ReadQuestion,
    chosen: Sequence[ClauseOption],
    likeness: Likenesses,
    interpreter: Interpreter,
) -> Iterator[Clause]:
    """Yields what is selected, grouped by or compared with a subquery, though no word asks."""
    filtered = {condition.term.relation for condition in _conditions(chosen)}
    asks_who = any(word.text in query_words.ASKING_WHO for word in question.words)
    is_ranked = any(option.clause.term == MEASURE for option in chosen)
    for clause, tags, _ in (o for o in chosen if o.clause.slot in ("select", "also", "group")):
        term = clause.term
        # For an aggregate of training, its table's name is enough: "the average order".
        is_usual = term.is_aggregate and f"select {term}" in interpreter.knowledge.features
        names = [t.symbol for t in tags if t.is_a_name and (is_usual or t.role != "owner")]
        places = [interpreter.naming.places[name] for name in names]
        is_implied = (
            (not term.expression and term.relation in filtered)
            or (asks_who and term.function == "ROWS")
            or (is_ranked and is_usual)
        )
        if not (is_implied or naming.may_name(likeness[:, places]).any()):
            yield clause
    comparisons = [interpreter.naming.places[sense] for sense in _COMPARING]
    if not naming.may_name(likeness[:, comparisons]).any():
        for clause, _, features in chosen:
            if "test subquery" in features and clause.conditions[0].operator in _COMPARING:
                yield clause


def _stray_numbers(
    question: ReadQuestion,
    chosen: Sequence[ClauseOption],
    likeness: Likenesses,
    interpreter: Interpreter,
) -> Iterator[int]:
    """Yields the positions of the numbers whose role is a mere guess.

    Such a number limits rows that have no order, or equals a column that no word names.
    """
    is_ordered = any(option.clause.slot == "order" for option in chosen)
    for clause, tags, features in chosen:
        if clause.anchor is None or question.values[clause.anchor].kind != "number":
            continue
        if clause.slot == "limit" and not is_ordered and "limit before a table" not in features:
            yield clause.anchor
        if "number compared=False" in features:
            places = [interpreter.naming.places[tag.symbol] for tag in tags if tag.role == "filter"]
            if not naming.may_name(likeness[:, places]).any():
                yield clause.anchor


def _tests_of_single_rows(
    question: ReadQuestion,
    chosen: Sequence[ClauseOption],
    likeness: Likenesses,
    interpreter: Interpreter,
) -> Iterator[Clause]:
    """Yields the conditions on joined rows that would turn "none" or "both" into "some".

    "Ships with no trip to Peru" are not those with a trip elsewhere. In "ships with trips that are
    not to Peru", the trips are named first, and so the negation is about each of them.
    """
    words, schema = question.words, interpreter.knowledge.schema
    clauses = [option.clause for option in chosen]
    head = next(clause.term for clause in clauses if clause.slot == "select")
    tree = interpreter.structures.joiner.tree(assembly.needed_relations(clauses, schema))
    # The two words of "unpaid" share a span, and only ever describe one row.
    denials = [
        at
        for at, (word, following) in enumerate(itertools.pairwise(words))
        if "absent" in word.all_senses and word.span != following.span
    ]
    for clause, tags, _ in (option for option in chosen if option.clause.conditions):
        condition, at = clause.conditions[0], clause.anchor
        relation = condition.term.relation
        if not tree or relation not in tree.relations or condition.term.is_aggregate:
            continue
        if structure.direction(tree, head.relation, relation) != "child":
            continue
        is_negated = condition.operator == "absent" or WordTag("operator", "not") in tags
        earlier = [denial for denial in denials if at is None or denial < at]
        table = interpreter.naming.places[f"table {schema.relations[relation].table}"]
        if (
            is_negated
            and earlier
            and not naming.names_outright(likeness[: earlier[-1], table]).any()
        ):
            yield clause
        equalities = [
            c for c in _conditions(chosen) if (c.term, c.operator) == (condition.term, "=")
        ]
        follows_both = at and any(word.text == "both" for word in words[max(at - 3, 0) : at])
        if follows_both and sum(len(equality.values) for equality in equalities) > 1:
            yield clause


def _values_that_also_rank(question: ReadQuestion, chosen: Sequence[ClauseOption]) -> Iterator[int]:
    """Yields the position of "max" in "max fare", if it also picks out a passenger named Max."""
    anchors = [o.clause.anchor for o in chosen if o.clause.slot == "filter"]
    extremes = {tag.symbol for option in chosen for tag in option.tags} & query_words.EXTREMES
    for position, word in enumerate(question.words):
        if position not in anchors:
            extremes -= word.all_senses
    head = next(option.clause.term for option in chosen if option.clause.slot == "select")
    for clause, _, features in chosen:
        if (at := clause.anchor) is None or question.words[at].senses.isdisjoint(extremes):
            continue
        # In "how old is Max", the one row that is named has the same age with and without MAX.
        is_a_name = at > 0 and question.typed(at).istitle() and "cell label=True" in features
        if not (is_a_name and clause.conditions[0].term.relation == head.relation):
            yield at


def _nulls_that_may_be_zeros(
    question: ReadQuestion, chosen: Sequence[ClauseOption], interpreter: Interpreter
) -> Iterator[SqlTerm]:
    """Yields the column of "no stops" if it holds zeros, and no pair tests it for NULL."""
    if any("null" in word.senses and "not" not in word.senses for word in question.words):
        return
    known = interpreter.knowledge
    for condition in _conditions(chosen):
        column = known.schema.columns.get(condition.term.path or "")
        if column and condition.operator == "null" and f"test {condition}" not in known.features:
            least, _ = interpreter.cells.ranges.get(column.stored, (None, None))
            if least == 0:
                yield condition.term


def _denied_tables(
    question: ReadQuestion,
    chosen: Sequence[ClauseOption],
    likeness: Likenesses,
    interpreter: Interpreter,
) -> Iterator[int]:
    """Yields the position of "trips" in "no trips in May", if the query tests that some exist."""
    words, columns = question.words, interpreter.knowledge.schema.columns
    tables = [
        interpreter.naming.places[f"table {columns[condition.operand].table}"]
        for condition in _conditions(chosen)
        if condition.operator == "present"
    ]
    content = [at for at, word in enumerate(words) if not word.is_filler]
    for previous, at in itertools.pairwise(content):
        if "not" in words[previous].senses and naming.names_outright(likeness[at, tables]).any():
            yield at


def _other_units(
    question: ReadQuestion, chosen: Sequence[ClauseOption]
) -> Iterator[tuple[int, SqlTerm]]:
    """Yields the position of "miles" in "over 20 miles", with a column such as `length_km`."""
    for clause in (option.clause for option in chosen if option.clause.conditions):
        if clause.anchor is None or not question.values[clause.anchor].numbers:
            continue
        at, term = clause.anchor + 1, clause.conditions[0].term
        said = units.named(word.text for word in question.words[at : at + 1])
        stored = units.named(text.name_words((term.path or "").rpartition(".")[2]))
        if said and stored and said.isdisjoint(stored):
            yield at, term


def _conditions(chosen: Sequence[ClauseOption]) -> list[Criterion]:
    return [condition for option in chosen for condition in option.clause.conditions]


def _may_negate(option: ClauseOption) -> bool:
    """A test that is learned from the pairs may stand for any words."""
    return "test learned" in option.features or any(tag.symbol in _NEGATIVE for tag in option.tags)


def _is_given(term: SqlTerm, conditions: Sequence[Criterion], interpreter: Interpreter) -> bool:
    """Returns whether the only condition fixes all that a term would show."""
    shown = [term]
    if term.function == "ROWS":
        table = interpreter.knowledge.schema.relations[term.relation].table
        shown = terms_of(interpreter.knowledge.style.listings[table], term.relation)
    return [(c.term, c.operator, c.operand) for c in conditions] == [(t, "=", "") for t in shown]


def _only_links(
    question: ReadQuestion, at: int, chosen: Sequence[ClauseOption], likeness: Likenesses
) -> bool:
    """Returns whether a word is a verb that only links two things that are named.

    That is so in "treated by Ana Ruiz", "has Ana Ruiz treated" and "who treated the most patients".
    """
    words = question.words
    if words[at].value or words[at].senses or naming.names_outright(likeness[at]).any():
        return False
    names = {option.clause.anchor for option in chosen if "cell label=True" in option.features}
    if _may_be_in_a_name(question, at):
        return False
    has_subject = at - 1 in names or (at > 0 and words[at - 1].text in query_words.SUBJECTS)
    if has_subject and at > 1 and words[at - 2].text in query_words.AUXILIARIES:
        return True
    following = next((i for i in range(at + 1, len(words)) if not words[i].is_filler), at)
    has_object = following in names or not query_words.EXTREMES.isdisjoint(words[following].senses)
    return query_words.looks_like_a_verb(words[at].plain) and (has_subject or has_object)


def _may_be_in_a_name(question: ReadQuestion, at: int) -> bool:
    """Returns whether a word may be the "Li" of "did Ana Li sail", where only Ana Ruiz exists."""
    if at == 0:
        return False
    if question.typed(at).istitle():
        return True
    previous, following = question.values.get(at - 1), question.words[at + 1 : at + 2]
    is_after_a_part = previous is not None and previous.match == "partial"
    return is_after_a_part and not all(
        word.value or word.senses or word.text in query_words.AFTER_A_VERB for word in following
    )
