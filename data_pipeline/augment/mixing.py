"""Mixes synthetic pairs into the training instances."""

import itertools
import logging
from collections.abc import Sequence

from ml_collections import ConfigDict

from data_pipeline.augment.geca import geca
from data_pipeline.encoding import Instance
from data_pipeline.errors import MeaningError
from data_pipeline.formalisms import Formalism

logger = logging.getLogger(__name__)


def synthesize(
    train: Sequence[Instance], formalism: Formalism, settings: ConfigDict, seed: int
) -> list[Instance]:
    """Returns the pairs to add, repeated until they make up their share of all draws.

    Args:
        train: The real pairs.
        formalism: A new meaning that it cannot parse is left out.
        settings: The `augment` section of a config.
        seed: Chooses among the synthetic pairs.
    """
    if not settings.geca_pairs:
        return []
    pairs = [(instance.words, instance.tokens) for instance in train]
    new = geca(pairs, max_spans=settings.geca_spans, max_pairs=settings.geca_pairs, seed=seed)
    new = [(words, tokens) for words, tokens in new if _parses(formalism, tokens)]
    logger.info("GECA made %d pairs", len(new))
    count = round(len(train) * settings.geca_share / (1 - settings.geca_share))
    return [Instance(*pair) for pair in itertools.islice(itertools.cycle(new), count)]


def _parses(formalism: Formalism, tokens: Sequence[str]) -> bool:
    try:
        formalism.parse(formalism.write(tokens))
    except MeaningError:
        return False
    return True
