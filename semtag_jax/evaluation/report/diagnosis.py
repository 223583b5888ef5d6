"""What is wrong with a parser and with its pairs, from every prediction that its run holds."""

import collections
import functools
from collections.abc import Sequence
from typing import Any

from data_pipeline import MeaningError
from semtag_jax.evaluation.measures import Prediction, serves_the_user, was_given_out
from semtag_jax.evaluation.predictions import FEW_PAIRS, Review, Side
from semtag_jax.evaluation.regressions import Regressions
from semtag_jax.evaluation.report import blame, elements, labels, mistakes
from semtag_jax.evaluation.report.elements import Element, Use
from semtag_jax.prediction import Parser
from semtag_jax.runs.folder import TRAINING_PAIRS, RunFolder

CROSS_VALIDATION = "cross-validation"


def diagnose(
    folder: RunFolder, parser: Parser, held_out: Sequence[Side], review: Review | None
) -> dict[str, Any]:
    """Returns what the first sections of the report show.

    A run of an earlier release has not kept its training pairs, so nothing is said of them.
    """
    formalism, tools = parser.preprocessor.formalism, parser.preprocessor.tools
    analyse = _analyser(parser)
    with folder.reading(TRAINING_PAIRS):
        pairs = folder.read(TRAINING_PAIRS) if folder.has(TRAINING_PAIRS) else []
        trained, contradictions = set(map(_pair, pairs)), labels.contradictions(pairs, formalism)
    validated = [line | {"side": CROSS_VALIDATION} for line in (review.lines if review else ())]
    scored = [line | {"side": side.name} for side in held_out for line in side.lines]
    # Cross-validation covers the pairs that the run set aside, and none should count twice.
    lines = [*validated, *(line for line in scored if not (validated and _pair(line) in trained))]
    # A label is in no doubt if a parser that had not seen it arrived at it.
    doubtful = trained - {_pair(line) for line in validated if line["normalized_match"]}
    of_training = [line for line in (*scored, *validated) if _pair(line) in doubtful]
    suspects = {_pair(line): line for line in labels.suspects(of_training, pairs, formalism)}

    def listing(some: Sequence[Prediction]) -> mistakes.Listing:
        return mistakes.listing(some, lambda line: blame.faults(line, analyse))

    failures = [line for line in lines if not serves_the_user(line)]
    declined = [line for line in failures if not was_given_out(line)]
    known = [Element(name, is_head=True) for name in tools or ()]
    nouns = elements.nouns(formalism)
    rest = "wrong elsewhere" if nouns.meaning == "query" else f"wrong {nouns.detail}s"
    ranking = blame.ranking(lines, (pair["gold"] for pair in pairs), analyse, known, rest)
    regressions = Regressions.read(folder)
    return {
        "nouns": nouns,
        "pairs": len(pairs),
        "judged": collections.Counter(line["side"] for line in lines),
        "review": review,
        "has_few_pairs": len(pairs) <= FEW_PAIRS,
        "heads": [row for row in ranking if row.element.is_head],
        "details": [row for row in ranking if row.errors and not row.element.is_head],
        "wrong": listing([line for line in failures if was_given_out(line)]),
        "declined": listing(declined),
        "right_but_declined": sum(line["normalized_match"] for line in declined),
        "contradictions": contradictions,
        "suspects": listing(list(suspects.values())),
        "misfits": listing(review.misfits if review else []),
        "least_confidence": labels.LEAST_CONFIDENCE,
        "regressions": regressions,
        "broken": listing(regressions.broken if regressions else []),
        "unlearned": listing(regressions.unlearned if regressions else []),
    }


def _analyser(parser: Parser) -> blame.Analyser:
    preprocessor, schema = parser.preprocessor, parser.ranker_models.schema

    @functools.cache
    def analyse(meaning: str) -> list[Use]:
        try:
            parsed = preprocessor.parse(meaning)
        except MeaningError:
            return []
        return elements.uses(parsed, preprocessor.formalism, schema.tables if schema else {})

    return analyse


def _pair(line: Prediction) -> tuple[str, ...]:
    return line["utterance"], line["gold"], str(line["entities"])
