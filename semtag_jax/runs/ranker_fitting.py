"""Fits what ranks a parser's candidates: counts from the training pairs, and weights from dev."""

import collections
import dataclasses
import logging
from collections.abc import Sequence
from typing import Any

from data_pipeline.batches import Instance
from data_pipeline.example import Example, tables_of
from data_pipeline.sampling import evenly_spaced
from data_pipeline.schemas import Schema
from semtag_jax.evaluation import scoring
from semtag_jax.evaluation.measures import Case
from semtag_jax.prediction import Parse, Parser, reranking
from semtag_jax.prediction.confidence import Calibration
from semtag_jax.prediction.context import ParseInContext
from semtag_jax.prediction.counts import CountModel
from semtag_jax.prediction.ibm_model1 import IbmModel1
from semtag_jax.prediction.ranker_models import RankerModels

# However many dev questions share a template, together they weigh no more than this many.
_MOST_PER_TEMPLATE = 4
_MOST_QUESTIONS = 2000

logger = logging.getLogger(__name__)


def fitted(
    parser: Parser, dev: Sequence[Example], train: Sequence[Instance], schema: Schema | None
) -> tuple[Parser, dict[Example, Parse]]:
    """Returns the parser with its `RankerModels`, and its guesses for the dev pairs that it tried.

    Without dev pairs, the weights keep their prior values.
    """
    settings = parser.settings.decode
    # A resumed run that has no checks of values keeps the confidences that it had.
    calibration = Calibration(
        IbmModel1.learn(train), skips_values=bool(parser.preprocessor.grounds)
    )
    count_model = CountModel.learn(train) if settings.count_model else None
    models = RankerModels(schema, reranking.PRIOR, count_model, calibration)
    parser = dataclasses.replace(parser, ranker_models=models)
    if not dev:
        return parser, {}

    dev = evenly_spaced(dev, _MOST_QUESTIONS)
    utterances, times = [example.utterance for example in dev], [example.now for example in dev]
    searched = parser.candidates(utterances, tables_of(dev), now=times)
    unranked = [list(parser.ranker.unranked(beams)) for beams in searched]
    if settings.rerank:
        weights = _reranking_weights(parser, dev, unranked)
        logger.info("Reranking weights: %s", {k: round(v, 2) for k, v in weights._asdict().items()})
        parser = _with(parser, weights=weights)
    firsts = (parser.ranker.ranked(parses, 1)[0] for parses in unranked)
    outcomes = [
        (first, any(_matches(parser, example, first.parse)))
        for example, first in zip(dev, firsts, strict=True)
        if first.parse.valid
    ]
    parser = _with(parser, calibration=calibration.fitted(outcomes))
    guesses = (parser.ranker.best(parses, 1) for parses in unranked)
    return parser, dict(zip(dev, guesses, strict=True))


def _with(parser: Parser, **models: Any) -> Parser:
    return dataclasses.replace(
        parser, ranker_models=dataclasses.replace(parser.ranker_models, **models)
    )


def _reranking_weights(
    parser: Parser, dev: Sequence[Example], unranked: Sequence[Sequence[ParseInContext]]
) -> reranking.Features:
    counts = collections.Counter(example.template for example in dev)
    questions = []
    for example, parses in zip(dev, unranked, strict=True):
        valid = [parse for parse in parses if parse.parse.valid]
        matches = [_matches(parser, example, parse.parse) for parse in valid]
        right = matches.index(max(matches)) if any(map(any, matches)) else -1
        weight = min(_MOST_PER_TEMPLATE / counts[example.template], 1)
        questions.append(([parse.features for parse in valid], right, weight))
    return reranking.fit(questions)


def _matches(parser: Parser, example: Example, parse: Parse) -> tuple[bool, bool]:
    """Returns exact and normalised match. A gold that names variables freely is never exact."""
    judged = scoring.judge(Case(parser, example, parse))
    return judged["exact_match"], judged["normalized_match"]
