"""Fits what ranks a parser's candidates: counts from the training pairs, and weights from dev."""

import collections
import dataclasses
import logging
from collections.abc import Sequence
from typing import Any

from data_pipeline.batches import Instance, Preprocessor
from data_pipeline.example import Example, tables_of
from data_pipeline.execution import Executor
from data_pipeline.execution.geoquery import GeoQueryExecutor
from data_pipeline.sampling import evenly_spaced
from data_pipeline.schemas import Schema
from semtag_jax.config import DecodeSettings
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


def learned(
    settings: DecodeSettings,
    preprocessor: Preprocessor,
    train: Sequence[Instance],
    schema: Schema | None,
    executor: Executor | None,
) -> RankerModels:
    """Returns what the training pairs and the database give, with the prior weights."""
    # A resumed run that has no checks of values keeps the confidences that it had.
    calibration = Calibration(IbmModel1.learn(train), skips_values=bool(preprocessor.grounds))
    count_model = CountModel.learn(train) if settings.count_model else None
    types = executor.types() if isinstance(executor, GeoQueryExecutor) else None
    return RankerModels(schema, reranking.PRIOR, count_model, calibration, types)


class RankerFitter:
    """Fits the weights of a parser that has `learned` models. No pair is searched twice."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._unranked: dict[Example, list[ParseInContext]] = {}

    def fitted(self, held_out: Sequence[Example]) -> Parser:
        """Returns the parser with the weights that suit some pairs, or as it is without any."""
        parser, dev = self._parser, evenly_spaced(held_out, _MOST_QUESTIONS)
        if new := [example for example in dev if example not in self._unranked]:
            utterances, times = [pair.utterance for pair in new], [pair.now for pair in new]
            searched = parser.candidates(utterances, tables_of(new), now=times)
            for example, beams in zip(new, searched, strict=True):
                self._unranked[example] = list(parser.ranker.unranked(beams))
        return _weighed(parser, dev, [self._unranked[pair] for pair in dev]) if dev else parser

    def guesses(self, parser: Parser) -> dict[Example, Parse]:
        """Returns what a `fitted` parser makes of each pair that has been searched so far."""
        return {pair: parser.ranker.best(parses, 1) for pair, parses in self._unranked.items()}


def _weighed(
    parser: Parser, dev: Sequence[Example], unranked: Sequence[Sequence[ParseInContext]]
) -> Parser:
    if parser.settings.decode.rerank:
        weights = _reranking_weights(parser, dev, unranked)
        logger.info("Reranking weights: %s", {k: round(v, 2) for k, v in weights._asdict().items()})
        parser = _with(parser, weights=weights)
    firsts = (parser.ranker.ranked(parses, 1)[0] for parses in unranked)
    outcomes = [
        (first, any(_matches(parser, example, first.parse)))
        for example, first in zip(dev, firsts, strict=True)
        if first.parse.valid
    ]
    calibration = parser.ranker_models.calibration
    return _with(parser, calibration=calibration and calibration.fitted(outcomes))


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
