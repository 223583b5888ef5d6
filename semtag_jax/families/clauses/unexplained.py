"""Finds the words of a question that a query does not account for."""

from collections.abc import Mapping, Sequence

import numpy as np

from data_pipeline import text
from data_pipeline.values import query_words
from semtag_jax.families.clauses import naming
from semtag_jax.families.clauses.naming import Likenesses
from semtag_jax.families.clauses.options import ClauseOption
from semtag_jax.families.clauses.proposal import Proposal
from semtag_jax.families.clauses.question import ReadQuestion

_NEGATIVE = frozenset({"not", "absent", "null", "!="})


def positions(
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


def left_out(proposal: Proposal) -> list[int]:
    """Returns the positions of the unexplained words that may matter."""
    interpreter, words = proposal.interpreter, proposal.question.words
    unexplained = positions(proposal.options, proposal.likeness, interpreter.naming.places)
    # One negative clause cannot explain two words that negate.
    negations = [
        at
        for at, word in enumerate(words)
        if "not" in word.senses and word.key not in interpreter.knowledge.idle
    ]
    spare_negations = negations[sum(map(_may_negate, proposal.options)) :]
    return sorted({*(at for at in unexplained if not _is_harmless(proposal, at)), *spare_negations})


def _is_harmless(proposal: Proposal, at: int) -> bool:
    word = proposal.question.words[at]
    if word.key in proposal.interpreter.knowledge.idle:
        return True
    if "or" in word.senses:
        return len(proposal.conditions) > 1
    if word.is_filler:
        return True
    if word.text in query_words.TITLES:
        return at + 1 in _names_of_rows(proposal)
    if word.text in query_words.AFTER_A_NAME and at > 0:
        return bool(proposal.names_outright(proposal.columns)[at - 1])
    dated = {
        o.clause.anchor: o.clause.conditions[0] for o in proposal.options if "period" in o.features
    }
    if word.text == "old":
        return at - 1 in dated
    if word.text in query_words.ARRIVING and not word.value:  # As in "new ships in May".
        return any(test.term.relation == proposal.head.relation for test in dated.values())
    return _is_a_converted_unit(proposal, at) or _only_links(proposal, at)


def _names_of_rows(proposal: Proposal) -> set[int | None]:
    return {o.clause.anchor for o in proposal.options if "cell label=True" in o.features}


def _is_a_converted_unit(proposal: Proposal, at: int) -> bool:
    """Returns whether a word is the "weeks" of "2 weeks", which a condition has in another unit."""
    previous = proposal.question.values.get(at - 1)
    if not (previous and query_words.is_a_unit_of_time(proposal.question.words[at].text)):
        return False
    terms = (
        o.clause.conditions[0].term
        for o in proposal.of_slots("filter")
        if o.clause.anchor == at - 1
    )
    return any(previous.conversions.keys() & text.name_words(str(term)) for term in terms)


def _may_negate(option: ClauseOption) -> bool:
    """A test that is learned from the pairs may stand for any words."""
    return "test learned" in option.features or any(tag.symbol in _NEGATIVE for tag in option.tags)


def _only_links(proposal: Proposal, at: int) -> bool:
    """Returns whether a word is a verb that only links two things that are named.

    That is so in "treated by Ana Ruiz", "has Ana Ruiz treated" and "who treated the most patients".
    """
    words, names = proposal.question.words, _names_of_rows(proposal)
    if words[at].value or words[at].senses or naming.names_outright(proposal.likeness[at]).any():
        return False
    if _may_be_in_a_name(proposal.question, at):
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
