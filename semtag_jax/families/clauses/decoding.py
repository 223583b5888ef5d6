"""Turns the queries that the search finds into candidates, with their tags and objections."""

import itertools
from collections.abc import Sequence

import numpy as np

from data_pipeline.batches import Arrays, Instance, Tags
from data_pipeline.text import Span
from semtag_jax.families.clauses import assembly, checks, nesting, unexplained
from semtag_jax.families.clauses.knowledge import Interpreter
from semtag_jax.families.clauses.lexicon import WordLexicon
from semtag_jax.families.clauses.naming import Likenesses
from semtag_jax.families.clauses.proposal import Proposal
from semtag_jax.families.clauses.query import ClauseQuery
from semtag_jax.families.clauses.search import QuerySearch, ScoredQuery
from semtag_jax.families.predictor import Candidate

_BEAM_WIDTH = 24
# Queries that are this much less likely than the best add nothing to the confidence.
_NEGLIGIBLE = 4.5


def candidates(
    interpreter: Interpreter, params: Arrays, instance: Instance, count: int
) -> list[Candidate]:
    """Returns up to `count` queries. Sets of clauses that give one query add their probabilities.

    After the best, a query that fails the checks is no candidate. Unless it is unfounded, it
    still keeps its probability, which must not pass to a query that merely passes them.
    """
    question = interpreter.questions.read(instance.copies, instance.situation.now)
    likeness = interpreter.naming.of(question, WordLexicon())
    search = interpreter.search(question, likeness, params)
    ranked = search.best(max(_BEAM_WIDTH, 2 * count), _NEGLIGIBLE * count)
    # If no keys join what the words name, the checks object to the words that a bare head leaves.
    ranked = ranked or search.scored((place,) for place in search.slots["select"])[:1]

    likeliest: dict[ClauseQuery, tuple[ScoredQuery, Proposal]] = {}
    scores: dict[ClauseQuery, float] = {}
    for scored in ranked:
        if count == 1 and scored.score < ranked[0].score - _NEGLIGIBLE:
            break
        proposal = _proposal(interpreter, likeness, search, scored)
        if scores and checks.is_unfounded(proposal):
            continue
        query = assembly.assemble(nesting.layout(proposal), question, interpreter.inventory)
        likeliest.setdefault(query, (scored, proposal))
        scores[query] = np.logaddexp(scores.get(query, -np.inf), scored.score)
    total = np.logaddexp.reduce(list(scores.values()))

    listed: list[Candidate] = []
    for query in sorted(scores, key=lambda query: -scores[query]):
        scored, proposal = likeliest[query]
        objections = checks.objections(proposal, query)
        if listed and objections:
            continue
        left_out = (question.words[at] for at in unexplained.left_out(proposal) if objections)
        listed.append(
            Candidate(
                interpreter.printer.tokens(query),
                min(float(scores[query] - total), 0.0),
                tags=_tags(search, scored.chosen),
                spans=_spans(search, scored.chosen),
                objections=objections,
                on_topic=0.0,  # The checks object to each word that the database does not explain.
                unexplained=frozenset(at for word in left_out for at in range(*word.span)),
            )
        )
        if len(listed) == count:
            break
    return listed


def _proposal(
    interpreter: Interpreter, likeness: Likenesses, search: QuerySearch, scored: ScoredQuery
) -> Proposal:
    """A clause is where its value is, or else at the best word for its aggregate or name."""
    options, places = [search.options[place] for place in scored.chosen], {}
    for (clause, _, _), offered in zip(options, search.offers[list(scored.chosen)], strict=True):
        naming, operating = offered.reshape(2, -1)
        offers = operating if clause.term.is_aggregate and operating.max() > 1 else naming
        places[clause] = int(offers.argmax()) if clause.anchor is None else clause.anchor
    return Proposal(interpreter, search.question, likeness, options, places, scored.whole.tree)


def _tags(search: QuerySearch, chosen: Sequence[int]) -> Tags:
    """Eq. 18: each piece has the clause that its word likeliest stands for, if that beats null."""
    question = search.question
    offers = search.offers[list(chosen)].reshape(len(chosen), 2, -1).max(axis=1)
    tags: list[str | None] = [None] * len(question.pieces)
    for word, scores in zip(question.words, offers.T, strict=True):
        if scores.max() > 1:
            clause = search.options[chosen[scores.argmax()]].clause
            tags[slice(*word.span)] = [clause.tag] * (word.span[1] - word.span[0])
    return tuple(tags)


def _spans(search: QuerySearch, chosen: Sequence[int]) -> tuple[Span, ...]:
    question, spans = search.question, []
    ends = list(itertools.accumulate(map(len, question.pieces)))
    for clause in (search.options[place].clause for place in chosen):
        if clause.anchor is not None and clause.slot != "skip":
            typed = question.typed(clause.anchor)
            end = ends[question.words[clause.anchor].span[1] - 1]
            spans.append(Span(clause.tag, typed, end - len(typed), end))
    return tuple(spans)
