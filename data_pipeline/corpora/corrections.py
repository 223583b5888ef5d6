"""Pairs from the later files of `data.path`, which add to the first file's and correct them."""

import itertools
import logging
from collections.abc import Sequence

from data_pipeline.example import Example, Splits
from data_pipeline.files.pairs_file import counted
from data_pipeline.text import question_key

_MOST_LISTED = 10

logger = logging.getLogger(__name__)


def question(pair: Example) -> tuple[object, ...]:
    """Returns what two pairs share if they ask the same, whenever each was said."""
    return question_key(pair.utterance), pair.entities, pair.context


def applied(sides: Splits, later: Sequence[Example]) -> Splits:
    """Adds the later pairs to "train". Each replaces all before it that have the same question.

    So none is held out and left unlearned, and the other held-out pairs stay as they were.
    """
    if not later:
        return sides
    latest = {question(pair): pair for pair in later}
    replaced = [
        (pair, successor)
        for pair in itertools.chain(*sides.values(), later)
        if (successor := latest.get(question(pair), pair)) is not pair
    ]
    if replaced:
        logger.info("Later pairs for the same question replace %s", counted(len(replaced), "pair"))
    for pair, successor in replaced[:_MOST_LISTED]:
        logger.info('  "%s": %s replaces %s', pair.utterance, successor.origin, pair.origin)
    if len(replaced) > _MOST_LISTED:
        logger.info("  and %d more", len(replaced) - _MOST_LISTED)
    kept = {side: [p for p in pairs if question(p) not in latest] for side, pairs in sides.items()}
    kept["train"] += latest.values()
    return {side: pairs for side, pairs in kept.items() if pairs}


def applied_to_train(sides: Splits, later: Sequence[Example]) -> Splits:
    """Corrects "train". The user's held-out sides stay as they are, and overlap is warned of."""
    questions = set(map(question, later))
    for side in sides if later else ():
        shared = [pair for pair in sides[side] if question(pair) in questions]
        if shared and side != "train":
            logger.warning(
                "The later files train on %s of %s, so its scores are too high. The first is %s.",
                *(counted(len(shared), "question"), side, shared[0].origin),
            )
    return sides | applied({"train": sides["train"]}, later)
