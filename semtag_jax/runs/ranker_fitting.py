"""Learns what guides decoding: rules and counts from the training pairs, and weights from dev."""

import collections
import dataclasses
import logging
from collections.abc import Sequence
from typing import Any

from data_pipeline.batches import Instance
from data_pipeline.example import Example, tables_of
from data_pipeline.execution import Schema
from data_pipeline.sampling import evenly_spaced
from semtag_jax.evaluation import scoring
from semtag_jax.evaluation.measures import Case
from semtag_jax.prediction import Parser, reranking
from semtag_jax.prediction.confidence import Calibration
from semtag_jax.prediction.counts import CountModel
from semtag_jax.prediction.parse import Candidate, Verdict
from semtag_jax.prediction.wording import Wording

# However many dev questions share a template, together they weigh no more than this many.
_MOST_PER_TEMPLATE = 4
_MOST_QUESTIONS = 2000

logger = logging.getLogger(__name__)


def guided(
    parser: Parser, dev: Sequence[Example], train: Sequence[Instance], schema: Schema | None
) -> tuple[Parser, dict[Example, Verdict]]:
    """Returns the parser with its `Guide`, and its verdicts on the dev pairs that it searched."""
    settings = parser.settings.decode
    parser = _with(
        parser,
        weights=reranking.PRIOR,
        grammar=parser.backend.family.grammar(train, parser.preprocessor),
        schema=schema,
        count_model=CountModel.learn(train) if settings.count_model else None,
        calibration=_calibration(parser, train) if settings.calibrate else None,
    )
    if not dev or not (settings.rerank or settings.calibrate):
        return parser, {}
    dev = evenly_spaced(dev, _MOST_QUESTIONS)
    found = parser.candidates([example.utterance for example in dev], tables_of(dev))
    if settings.rerank:
        weights = _reranking(parser, dev, found)
        logger.info("Reranking weights: %s", {k: round(v, 2) for k, v in weights._asdict().items()})
        parser = _with(parser, weights=weights)
    if calibration := parser.guide.calibration:
        firsts = (parser.judge.ranked(candidates, 1)[0] for candidates in found)
        judged = [
            (first, any(_matches(parser, example, first)))
            for example, first in zip(dev, firsts, strict=True)
            if first.parse.valid
        ]
        parser = _with(parser, calibration=calibration.fitted(judged))
    return parser, dict(zip(dev, map(parser.chosen, found), strict=True))


def _calibration(parser: Parser, train: Sequence[Instance]) -> Calibration:
    """A resumed run that has no checks of values keeps the confidences that it had."""
    return Calibration(Wording.learn(train), skips_values=bool(parser.preprocessor.grounds))


def _with(parser: Parser, **parts: Any) -> Parser:
    return dataclasses.replace(parser, guide=dataclasses.replace(parser.guide, **parts))


def _reranking(
    parser: Parser, dev: Sequence[Example], found: Sequence[Sequence[Candidate]]
) -> reranking.Features:
    counts = collections.Counter(example.template for example in dev)
    questions = []
    for example, candidates in zip(dev, found, strict=True):
        valid = [candidate for candidate in candidates if candidate.parse.valid]
        matches = [_matches(parser, example, candidate) for candidate in valid]
        right = matches.index(max(matches)) if any(map(any, matches)) else -1
        weight = min(_MOST_PER_TEMPLATE / counts[example.template], 1)
        questions.append(([candidate.features for candidate in valid], right, weight))
    return reranking.fit(questions)


def _matches(parser: Parser, example: Example, candidate: Candidate) -> tuple[bool, bool]:
    """Where the gold names its variables freely, no candidate matches it exactly."""
    judged = scoring.judge(Case(parser, example, candidate.parse))
    return judged["exact_match"], judged["normalized_match"]
