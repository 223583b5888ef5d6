"""Why a query cannot be what a question asks: it leaves words out, or has what no word asks for."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from data_pipeline.values import query_words
from semtag_jax.families.clauses import naming
from semtag_jax.families.clauses.knowledge import Interpreter
from semtag_jax.families.clauses.naming import Likenesses
from semtag_jax.families.clauses.options import ClauseOption
from semtag_jax.families.clauses.query import MEASURE, Criterion, SqlTerm
from semtag_jax.families.clauses.question import ReadQuestion
from semtag_jax.families.clauses.style import terms_of

_NEGATIVE = frozenset({"not", "absent", "null", "!="})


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
    symbols, words = interpreter.naming.places, question.words
    conditions = [condition for option in chosen for condition in option.clause.conditions]
    columns = [symbols[t.symbol] for o in chosen for t in o.tags if t.symbol.startswith("column ")]
    is_a_column = [naming.names_outright(measures[columns]).any() for measures in likeness]
    left_out = [
        at
        for at in unexplained(chosen, likeness, symbols)
        if not (words[at].is_filler or words[at].key in interpreter.knowledge.idle)
        if not _only_links(question, at, chosen, likeness)
        if not (words[at].text in query_words.AFTER_A_NAME and at and is_a_column[at - 1])
        if not ("or" in words[at].senses and len(conditions) > 1)
    ]
    if left_out:
        quoted = ", ".join(f'"{typed}"' for typed in dict.fromkeys(map(question.typed, left_out)))
        yield f"the query does not account for {quoted}"

    def is_named(option: ClauseOption) -> bool:
        """A table's name is enough for what training selects of it, as in "the average order"."""
        is_usual = _is_usual(option, interpreter)
        tags = (
            tag for tag in option.tags if " " in tag.symbol and (is_usual or tag.role != "owner")
        )
        return bool(naming.may_name(likeness[:, [symbols[tag.symbol] for tag in tags]]).any())

    filtered = {condition.term.relation for condition in conditions}
    asks_who = any(word.text in query_words.ASKING_WHO for word in words)
    is_ranked = any(option.clause.term == MEASURE for option in chosen)
    for option in chosen:
        clause = option.clause
        is_implied = not clause.term.expression and clause.term.relation in filtered
        is_implied |= asks_who and clause.term.function == "ROWS"
        is_implied |= is_ranked and clause.slot == "select" and _is_usual(option, interpreter)
        if clause.slot in ("select", "also", "group") and not (is_named(option) or is_implied):
            yield f"no word of the question asks for {clause}"

    selected = [o for o in chosen if o.clause.slot in ("select", "also")]
    if len(selected) == 1 and _is_given(selected[0].clause.term, conditions, interpreter):
        yield "the query would only repeat a value that the question gives"

    negations = [at for at, word in enumerate(words) if "not" in word.senses and at not in left_out]
    negated = [
        o
        for o in chosen
        if any(
            t.symbol in _NEGATIVE or (t.role == "test" and t.symbol.startswith("expression"))
            for t in o.tags
        )
    ]
    if (
        negations
        and len(negations) > len(negated)
        and words[negations[-1]].key not in interpreter.knowledge.idle
    ):
        yield f'the query does not account for "{question.typed(negations[-1])}", which negates'


def _is_given(term: SqlTerm, conditions: Sequence[Criterion], interpreter: Interpreter) -> bool:
    """Returns whether the only condition fixes all that a term would show."""
    shown = [term]
    if term.function == "ROWS":
        table = interpreter.knowledge.schema.relations[term.relation].table
        shown = terms_of(interpreter.knowledge.style.listings[table], term.relation)
    return [(c.term, c.operator, c.operand) for c in conditions] == [(t, "=", "") for t in shown]


def _is_usual(option: ClauseOption, interpreter: Interpreter) -> bool:
    """Returns whether an option is an aggregate that some training query selects."""
    term = option.clause.term
    return term.is_aggregate and f"select {term}" in interpreter.knowledge.features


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
    has_subject = at - 1 in names or (at > 0 and words[at - 1].text in query_words.SUBJECTS)
    if has_subject and at > 1 and words[at - 2].text in query_words.AUXILIARIES:
        return True
    following = next((i for i in range(at + 1, len(words)) if not words[i].is_filler), at)
    has_object = following in names or not query_words.EXTREMES.isdisjoint(words[following].senses)
    return query_words.looks_like_a_verb(words[at].plain) and (has_subject or has_object)
