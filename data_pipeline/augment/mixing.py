"""Mixes synthetic pairs into the training instances."""

import itertools
import logging
from collections.abc import Sequence

from ml_collections import ConfigDict

from data_pipeline.augment.geca import geca
from data_pipeline.augment.substitution import substitute
from data_pipeline.encoding import Instance
from data_pipeline.errors import MeaningError
from data_pipeline.preprocessing import Preprocessor

logger = logging.getLogger(__name__)


def synthesize(
    train: Sequence[Instance], preprocessor: Preprocessor, settings: ConfigDict, seed: int
) -> list[Instance]:
    """Returns the pairs to add, each as often as it is to be drawn.

    Args:
        train: The real pairs, tagged.
        preprocessor: What made them.
        settings: The `augment` section of a config.
        seed: Chooses among the synthetic pairs.
    """
    new = _by_geca(train, preprocessor, settings, seed) if settings.geca_pairs else []
    if settings.substitution_pairs and preprocessor.formalism.mirrors_phrases:
        swapped = substitute(train, preprocessor, count=settings.substitution_pairs, seed=seed)
        logger.info("Substitution made %d pairs", len(swapped))
        new += swapped
    return new


def _by_geca(
    train: Sequence[Instance], preprocessor: Preprocessor, settings: ConfigDict, seed: int
) -> list[Instance]:
    """The pairs are repeated until they make up their share of all draws."""
    pairs = [(instance.words, instance.tokens) for instance in train]
    new = geca(pairs, max_spans=settings.geca_spans, max_pairs=settings.geca_pairs, seed=seed)
    new = [(words, tokens) for words, tokens in new if _parses(preprocessor, tokens)]
    logger.info("GECA made %d pairs", len(new))
    count = round(len(train) * settings.geca_share / (1 - settings.geca_share))
    return [Instance(*pair) for pair in itertools.islice(itertools.cycle(new), count)]


def _parses(preprocessor: Preprocessor, tokens: Sequence[str]) -> bool:
    try:
        preprocessor.parse(preprocessor.write(tokens, {}))
    except MeaningError:
        return False
    return True
