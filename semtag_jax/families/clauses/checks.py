"""Why a query cannot be what a question asks: it leaves words out, or has what no word asks for."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from data_pipeline.values import query_words
from semtag_jax.families.clauses import naming
from semtag_jax.families.clauses.knowledge import Interpreter
from semtag_jax.families.clauses.naming import Likenesses
from semtag_jax.families.clauses.options import ClauseOption
from semtag_jax.families.clauses.question import ReadQuestion

_NEGATIVE = frozenset({"not", "absent", "null", "!="})
_EXTREMES = frozenset({"highest", "lowest", "latest", "earliest"})


def unexplained(
    chosen: Sequence[ClauseOption], likeness: Likenesses, symbols: Mapping[str, int]
) -> list[int]:
    """Returns the positions of the words that are no value of a query, and name nothing in it."""
    places = [symbols[tag.symbol] for option in chosen for tag in option.tags]
    values = {option.clause.anchor for option in chosen if option.clause.slot != "skip"}
    is_explained = naming.may_name(likeness[:, places]).any(axis=1)
    return [at for at in np.flatnonzero(~is_explained).tolist() if at not in values]


def objections(
    question: ReadQuestion,
    chosen: Sequence[ClauseOption],
    likeness: Likenesses,
    interpreter: Interpreter,
) -> Iterator[str]:
    """Yields a sentence for each reason to decline."""
    symbols, words = interpreter.naming.places, question.words
    left_out = [
        at
        for at in unexplained(chosen, likeness, symbols)
        if not (words[at].is_filler or words[at].key in interpreter.knowledge.idle)
        if not _only_links(question, at, chosen, likeness)
    ]
    if left_out:
        quoted = ", ".join(f'"{typed}"' for typed in dict.fromkeys(map(question.typed, left_out)))
        yield f"the query does not account for {quoted}"

    def is_named(option: ClauseOption) -> bool:
        tags = (tag for tag in option.tags if tag.role != "owner" and " " in tag.symbol)
        return bool(naming.may_name(likeness[:, [symbols[tag.symbol] for tag in tags]]).any())

    filtered = {c.term.relation for option in chosen for c in option.clause.conditions}
    for option in chosen:
        clause = option.clause
        is_implied = not clause.term.expression and clause.term.relation in filtered
        if clause.slot in ("select", "group") and not (is_named(option) or is_implied):
            yield f"no word of the question asks for {clause}"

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


def _only_links(
    question: ReadQuestion, at: int, chosen: Sequence[ClauseOption], likeness: Likenesses
) -> bool:
    """Returns whether a word is a verb that names nothing, and only links two things that are named.

    That is so in "treated by Ana Ruiz", "has Ana Ruiz treated" and "who treated the most patients".
    """
    words = question.words
    if (
        not query_words.looks_like_a_verb(words[at].plain)
        or words[at].value
        or naming.may_name(likeness[at]).any()
    ):
        return False
    names = {
        o.clause.anchor
        for o in chosen
        if "cell exact label=True" in o.features or "cell near label=True" in o.features
    }
    following = next(
        (place for place in range(at + 1, len(words)) if not words[place].is_filler), None
    )
    is_ranked = following is not None and not _EXTREMES.isdisjoint(words[following].senses)
    return at - 1 in names or following in names or is_ranked
