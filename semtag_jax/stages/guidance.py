"""Learns what guides decoding: rules and counts from the training pairs, and weights from dev."""

import collections
import dataclasses
import logging
from collections.abc import Sequence

from data_pipeline.batches import Instance
from data_pipeline.execution import Schema
from data_pipeline.files import Example, Splits, tables_of
from semtag_jax.decoding import reranking
from semtag_jax.decoding.counts import CountModel
from semtag_jax.evaluation import scoring
from semtag_jax.evaluation.measures import Case
from semtag_jax.parsing import Parser
from semtag_jax.parsing.guide import Guide

# However many dev questions share a template, together they weigh no more than this many.
_MOST_PER_TEMPLATE = 4
_MOST_QUESTIONS = 2000

logger = logging.getLogger(__name__)


def guided(
    parser: Parser, splits: Splits, train: Sequence[Instance], schema: Schema | None
) -> Parser:
    """Returns the parser with its `Guide`."""
    settings = parser.settings.decode
    guide = Guide(
        parser.backend.family.grammar(train, parser.preprocessor),
        schema,
        count_model=CountModel.learn(train) if settings.count_model else None,
    )
    parser = dataclasses.replace(parser, guide=guide)
    if settings.rerank and (dev := splits.get("dev")):
        weights = _fit(parser, dev[:: len(dev) // _MOST_QUESTIONS + 1])
        logger.info("Reranking weights: %s", {k: round(v, 2) for k, v in weights._asdict().items()})
        parser = dataclasses.replace(parser, guide=dataclasses.replace(guide, weights=weights))
    return parser


def _fit(parser: Parser, dev: Sequence[Example]) -> reranking.Features:
    counts = collections.Counter(example.template for example in dev)
    questions = []
    each = parser.candidates([e.utterance for e in dev], tables_of(dev))
    for example, found in zip(dev, each, strict=True):
        valid = [candidate for candidate in found if candidate.parse.valid]
        judged = [scoring.judge(Case(parser, example, candidate.parse)) for candidate in valid]
        # Where the gold names its variables freely, no candidate matches it exactly.
        matches = [(each["exact_match"], each["normalized_match"]) for each in judged]
        right = matches.index(max(matches)) if any(map(any, matches)) else -1
        weight = min(_MOST_PER_TEMPLATE / counts[example.template], 1)
        questions.append(([candidate.features for candidate in valid], right, weight))
    return reranking.fit(questions)
