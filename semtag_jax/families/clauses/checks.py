"""Why a query cannot be what a question asks: it leaves words out, or has what no word asks for.

Each check yields a sentence for each fault that it finds.
"""

import itertools
from collections.abc import Iterator

from data_pipeline import text
from data_pipeline.values import query_words, units
from semtag_jax.families.clauses import assembly, nesting, qualities, structure, unexplained
from semtag_jax.families.clauses.proposal import Proposal
from semtag_jax.families.clauses.query import MEASURE, ClauseQuery
from semtag_jax.families.clauses.question import stems_of
from semtag_jax.families.clauses.style import terms_of

_COMPARING = (">", ">=", "<", "<=", "before", "after", "since", "until")


def objections(proposal: Proposal, query: ClauseQuery) -> tuple[str, ...]:
    """Returns each reason to decline a proposal, and the query that is assembled from it."""
    checks = (
        _words_left_out,
        _unasked_terms,
        _unasked_subqueries,
        _stray_numbers,
        _counts_as_cells,
        _guessed_dates,
        _numbers_for_rows,
        _rows_for_a_count,
        _unused_comparisons,
        _narrower_averages,
        qualities.of_other_columns,
        qualities.of_other_rows,
        qualities.dates_for_ages,
        _other_units,
        _tests_of_single_rows,
        _misplaced_denials,
        _denied_tables,
        _skewed_sums,
        _values_that_also_rank,
        _nulls_that_may_be_zeros,
        _repeated_values,
    )
    reasons = (objection for check in checks for objection in check(proposal))
    return (*reasons, *_lost_groups(query))


def is_unfounded(proposal: Proposal) -> bool:
    """Returns whether it has a clause that no word asks for, and so is surely not what is meant.

    A query that fails only other checks may be right, or the nearest that clauses come to that.
    """
    checks = _unasked_terms, _unasked_subqueries, _counts_as_cells
    return any(any(check(proposal)) for check in checks)


def _words_left_out(proposal: Proposal) -> Iterator[str]:
    if words := dict.fromkeys(map(proposal.question.typed, unexplained.left_out(proposal))):
        yield "the query does not account for " + ", ".join(f'"{word}"' for word in words)


def _unasked_terms(proposal: Proposal) -> Iterator[str]:
    """Objects to what is selected or grouped by, though no word asks for it."""
    filtered = {condition.term.relation for condition in proposal.conditions}
    asks_who = any(word.text in query_words.ASKING_WHO for word in proposal.question.words)
    is_ranked = any(option.clause.term == MEASURE for option in proposal.options)
    for clause, tags, _ in proposal.of_slots("select", "also", "group"):
        term = clause.term
        # For an aggregate of training, its table's name is enough: "the average order".
        is_usual = term.is_aggregate and f"select {term}" in proposal.interpreter.knowledge.features
        names = [t.symbol for t in tags if t.is_a_name and (is_usual or t.role != "owner")]
        is_implied = (
            (not term.expression and term.relation in filtered)
            or (asks_who and term.function == "ROWS")
            or (is_ranked and is_usual)
        )
        if not (is_implied or proposal.may_name(names).any()):
            yield f"no word of the question asks for {clause}"


def _unasked_subqueries(proposal: Proposal) -> Iterator[str]:
    """Objects to a comparison with a subquery, if no word compares or asks for its average."""
    for clause, _, features in proposal.options:
        if "test subquery" not in features or clause.conditions[0].operator not in _COMPARING:
            continue
        is_second_average = (
            proposal.head.function == "AVG" and "AVG(" in clause.conditions[0].operand
        )
        is_unsaid = is_second_average and proposal.may_name(["average"]).sum() < 2
        if is_unsaid or not proposal.may_name(_COMPARING).any():
            yield f"no word of the question asks for {clause}"


def _numbers_for_rows(proposal: Proposal) -> Iterator[str]:
    """Objects to MAX(wage) for "the best paid cook", unless the pairs answer in that way."""
    head, question = proposal.head, proposal.question
    others = [option.clause for option in proposal.of_slots("group", "also")]
    is_usual = proposal.is_trained(f"{head} in place of rows")
    if not is_usual and structure.replaces_asked_rows(head, others, question, proposal.schema):
        yield f'the question asks for "{question.typed(question.head_noun or 0)}", not for {head}'


def _rows_for_a_count(proposal: Proposal) -> Iterator[str]:
    """Objects to a list of ships for "how many ships have over 3 trips"."""
    if not any(condition.term.is_aggregate for condition in proposal.conditions):
        return
    question = proposal.question
    for clause, _, _ in proposal.of_slots("group"):
        table = proposal.schema.relations[clause.term.relation].table
        for at, word in enumerate(question.words[:-1]):
            is_counted = "count" in word.senses and question.is_a_row_of(at + 1, table)
            if is_counted and "group" not in question.senses:
                yield f'the query would list "{question.typed(at + 1)}", and not count them'


def _unused_comparisons(proposal: Proposal) -> Iterator[str]:
    """Objects to "heavier" if the query only shows a weight. Each such word needs a condition."""
    words, idle = proposal.question.words, proposal.interpreter.knowledge.idle
    comparing = [
        at
        for at, (word, following) in enumerate(itertools.zip_longest(words, words[1:]))
        if word.all_senses & query_words.INEQUALITIES
        if (word.senses & query_words.INEQUALITIES and not (word.is_filler or word.key in idle))
        or (following and (following.text == "than" or "average" in following.senses))
    ]
    tests = [c for c in proposal.conditions if c.operator in (*_COMPARING, "holds")]
    if not any("test learned" in option.features for option in proposal.options):
        for at in comparing[len(tests) :]:
            yield f'the query makes no comparison for "{proposal.question.typed(at)}"'


def _narrower_averages(proposal: Proposal) -> Iterator[str]:
    """Objects to the average of all ships for "longer than the average tanker"."""
    if not any("AVG(" in c.operand and "WHERE" not in c.operand for c in proposal.conditions):
        return
    question = proposal.question
    for clause, _, _ in proposal.of_slots("filter"):
        at = clause.anchor or 0
        before = [w for w in question.words[:at] if w.text not in ("of", "for", "a", "an", "the")]
        if before and "average" in before[-1].senses and question.values[at].cells:
            yield f'the query would not take the average of "{question.typed(at)}" alone'


def _lost_groups(query: ClauseQuery) -> Iterator[str]:
    """Objects to "ships with under 3 trips to Peru", which would lack the ships with none."""
    if assembly.needs_empty_groups(query) and not query.is_outer:
        yield "the query would leave out the rows whose count is 0"


def _stray_numbers(proposal: Proposal) -> Iterator[str]:
    """Objects to a number that limits rows with no order, or equals a column that no word names."""
    question, is_ordered = proposal.question, bool(proposal.of_slots("order"))
    for clause, tags, features in proposal.options:
        if clause.anchor is None or question.values[clause.anchor].kind != "number":
            continue
        if clause.slot == "limit":
            is_stray = not is_ordered and "limit before a table" not in features
        else:
            names = (tag.symbol for tag in tags if tag.role == "filter")
            is_stray = "number compared=False" in features and not proposal.may_name(names).any()
        if is_stray:
            yield f'no word says what "{question.typed(clause.anchor)}" is a number of'


def _counts_as_cells(proposal: Proposal) -> Iterator[str]:
    """Objects to a test of the fare for "under 3 trips", or of the key for "0 trips"."""
    for clause, tags, features in proposal.of_slots("filter"):
        if "number before a table" in features:
            is_a_count = not proposal.may_name(t.symbol for t in tags if t.role == "filter").any()
        else:
            is_a_count = "key before a table" in features and clause.conditions[0].values == (0,)
        if is_a_count:
            yield f"no word of the question asks for {clause}"


def _guessed_dates(proposal: Proposal) -> Iterator[str]:
    """Objects to the launch date in "ships seen in May", where ships also have dated trips.

    An event such as a trip is known by its date. A thing with a name is not, so a word must ask
    for that date. An age, too, needs a date that is named, of the thing that is said to be old.
    """
    question, schema = proposal.question, proposal.schema
    for clause, _, features in proposal.of_slots("filter"):
        if "period" not in features or clause.anchor is None:
            continue
        column = schema.columns[clause.conditions[0].term.path or ""]
        at, is_age = clause.anchor, question.values[clause.anchor].is_age
        is_guessed = bool(schema.relations[column.relation].label) and not proposal.is_named(column)
        if is_age:
            is_guessed |= _follows_another_table(proposal, at, column.table)
        else:
            is_new = any(word.text in query_words.ARRIVING for word in question.words)
            is_guessed &= schema.has_dated_children(column.relation) and not is_new
        if is_guessed:
            yield f'no word says that "{question.typed(at)}" is about {column.stored}'


def _follows_another_table(proposal: Proposal, at: int, table: str) -> bool:
    tables = {relation.table for relation in proposal.schema.relations.values()} - {table}
    noun = proposal.question.noun_before(at)
    return noun not in stems_of(table) and any(noun in stems_of(other) for other in tables)


def _other_units(proposal: Proposal) -> Iterator[str]:
    """Objects to "over 20 miles" with a column such as `length_km`."""
    question = proposal.question
    for clause, _, _ in proposal.of_slots("filter"):
        if clause.anchor is None or not question.values[clause.anchor].numbers:
            continue
        at, term = clause.anchor + 1, clause.conditions[0].term
        said = units.named(word.text for word in question.words[at : at + 1])
        stored = units.named(text.name_words((term.path or "").rpartition(".")[2]))
        if said and stored and said.isdisjoint(stored):
            yield f'{term} is not measured in "{question.typed(at)}"'


def _tests_of_single_rows(proposal: Proposal) -> Iterator[str]:
    """Objects to a condition on joined rows that would turn "none" or "both" into "some"."""
    clauses = [denial.option.clause for denial in nesting.denials(proposal)]
    if clauses and nesting.exclusion(proposal):
        clauses = []
    words, tree = proposal.question.words, proposal.tree
    many = tree.relations - tree.ancestors(proposal.head.relation)
    for clause, _, _ in proposal.of_slots("filter"):
        term, at = clause.conditions[0].term, clause.anchor or 0
        values = [
            v for c in proposal.conditions if (c.term, c.operator) == (term, "=") for v in c.values
        ]
        follows_both = any(word.text == "both" for word in words[max(at - 3, 0) : at])
        if follows_both and len(values) > 1 and term.relation in many:
            clauses.append(clause)
    for clause in clauses:
        yield f"{clause} would test rows one by one, but the question is about them together"


def _misplaced_denials(proposal: Proposal) -> Iterator[str]:
    """Objects if the "no" of "trips in May but no trips in June" would deny those in May too."""
    question = proposal.question
    for clause, place in proposal.places.items():
        for term in (condition.term for condition in clause.conditions):
            is_nested = term.relation and term.relation not in proposal.tree.relations
            if is_nested and not any(question.is_one_phrase(at, place) for at in question.denials):
                yield f"{clause} would test rows that must be absent, and no word says that"


def _denied_tables(proposal: Proposal) -> Iterator[str]:
    """Objects to "did not sail in May" if the query tests that some sailings exist."""
    question, columns = proposal.question, proposal.schema.columns
    is_required = proposal.names_outright(
        f"table {columns[condition.operand].table}"
        for condition in proposal.conditions
        if condition.operator == "present"
    )
    content = [at for at, word in enumerate(question.words) if not word.is_filler]
    for previous, at in itertools.pairwise(content):
        if "not" in question.words[previous].senses and is_required[at]:
            yield f'the query requires "{question.typed(at)}", which the question denies'


def _skewed_sums(proposal: Proposal) -> Iterator[str]:
    """Objects to a sum over repeated rows, where no subquery can take the place of the join."""
    for term in nesting.skewed_terms(proposal, nesting.layout(proposal).tree):
        yield f"the joins would make {term} take some rows several times"


def _values_that_also_rank(proposal: Proposal) -> Iterator[str]:
    """Objects to a query that takes "max" as a superlative, and also as a passenger's name."""
    question = proposal.question
    anchors = [option.clause.anchor for option in proposal.of_slots("filter")]
    extremes = {tag.symbol for o in proposal.options for tag in o.tags} & query_words.EXTREMES
    for at, word in enumerate(question.words):
        if at not in anchors:
            extremes -= word.all_senses
    for at, word in enumerate(question.words):
        if at in anchors and not word.senses.isdisjoint(extremes):
            yield f'the query takes "{question.typed(at)}" both as a value and as a superlative'


def _nulls_that_may_be_zeros(proposal: Proposal) -> Iterator[str]:
    """Objects to NULL for "no stops" if the column holds zeros, and no pair tests it for NULL."""
    if any("null" in w.senses and "not" not in w.senses for w in proposal.question.words):
        return
    interpreter = proposal.interpreter
    for condition in proposal.conditions:
        column = proposal.schema.columns.get(condition.term.path or "")
        if column and condition.operator == "null":
            least, _ = interpreter.cells.ranges.get(column.stored, (None, None))
            if least == 0 and f"test {condition}" not in interpreter.knowledge.features:
                yield f"the question does not say whether {condition.term} is 0 or missing"


def _repeated_values(proposal: Proposal) -> Iterator[str]:
    """Objects if the only condition fixes all that the query would show."""
    head = proposal.head
    shown = [head]
    if head.function == "ROWS":
        table = proposal.schema.relations[head.relation].table
        shown = terms_of(proposal.interpreter.knowledge.style.listings[table], head.relation)
    tests = [(c.term, c.operator, c.operand) for c in proposal.conditions]
    if not proposal.of_slots("also") and tests == [(term, "=", "") for term in shown]:
        yield "the query would only repeat a value that the question gives"
