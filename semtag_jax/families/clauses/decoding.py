"""Turns the queries that the search finds into candidates, with their tags and objections."""

import itertools
from collections.abc import Sequence

import numpy as np

from data_pipeline.batches import Arrays, Instance, Tags
from data_pipeline.text import Span
from semtag_jax.families.clauses import assembly, checks
from semtag_jax.families.clauses.knowledge import Interpreter
from semtag_jax.families.clauses.lexicon import WordLexicon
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

    But for the best, a query that fails the checks is no candidate, and takes no probability.
    """
    question = interpreter.questions.read(instance.copies, instance.situation.now)
    likeness = interpreter.naming.of(question, WordLexicon())
    search = interpreter.search(question, likeness, params)
    found = search.best(max(_BEAM_WIDTH, 2 * count), _NEGLIGIBLE * count)
    # If no keys join what the words name, the checks object to the words that a bare head leaves.
    found = found or search.scored((place,) for place in search.slots["select"])[:1]

    def objections(scored: ScoredQuery) -> tuple[str, ...]:
        chosen = [search.options[place] for place in scored.chosen]
        return tuple(checks.objections(question, chosen, likeness, interpreter))

    ways: dict[ClauseQuery, list[ScoredQuery]] = {}
    for scored in found:
        if scored.score < found[0].score - _NEGLIGIBLE and len(ways) >= count:
            break
        if not (ways and objections(scored)):
            ways.setdefault(_assembled(search, scored, interpreter), []).append(scored)
    scores = {query: np.logaddexp.reduce([s.score for s in some]) for query, some in ways.items()}
    total = np.logaddexp.reduce(list(scores.values()))
    return [
        Candidate(
            interpreter.printer.tokens(query),
            min(float(scores[query] - total), 0.0),
            tags=_tags(search, ways[query][0].chosen),
            spans=_spans(search, ways[query][0].chosen),
            objections=objections(ways[query][0]),
            on_topic=0.0,  # The checks object to each word that the database does not explain.
        )
        for query in sorted(ways, key=lambda query: -scores[query])[:count]
    ]


def _assembled(search: QuerySearch, scored: ScoredQuery, interpreter: Interpreter) -> ClauseQuery:
    """A clause is where its value is, or else at the best word for its aggregate or name."""
    places = {}
    for place in scored.chosen:
        clause = search.options[place].clause
        naming, operating = search.offers[place].reshape(2, -1)
        offers = operating if clause.term.is_aggregate and operating.max() > 1 else naming
        places[clause] = int(offers.argmax()) if clause.anchor is None else clause.anchor
    return assembly.assemble(places, scored.whole.tree, search.question, interpreter.inventory)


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
            typed, end = (
                question.typed(clause.anchor),
                ends[question.words[clause.anchor].span[1] - 1],
            )
            spans.append(Span(clause.tag, typed, end - len(typed), end))
    return tuple(spans)
