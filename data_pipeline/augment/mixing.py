"""Mixes synthetic pairs into the training instances."""

import dataclasses
import itertools
import logging
from collections.abc import Sequence

from data_pipeline import AugmentSettings, MeaningError
from data_pipeline.augment import recombination
from data_pipeline.augment.geca import geca
from data_pipeline.augment.substitution import substitute
from data_pipeline.batches import Instance, Preprocessor
from data_pipeline.batches.encoding import SEPARATOR
from data_pipeline.entities import MAX_WORDS
from data_pipeline.example import Example
from data_pipeline.formalisms import Codec

logger = logging.getLogger(__name__)


def synthesize(
    train: Sequence[Instance], preprocessor: Preprocessor, settings: AugmentSettings, seed: int
) -> list[Instance]:
    """Returns the pairs to add to the tagged real ones, each as often as it is to be drawn."""
    new = _by_geca(train, preprocessor, settings, seed) if settings.geca_pairs else []
    if settings.substitution_pairs and preprocessor.formalism.mirrors_phrases:
        new += _by_substitution(train, preprocessor, settings.substitution_pairs, seed)
    return new


def recombined_epochs(
    examples: Sequence[Example],
    train: Sequence[Instance],
    preprocessor: Preprocessor,
    settings: AugmentSettings,
    seed: int,
) -> list[Instance]:
    """Returns what makes one pass over `train` as long as `recombination_epochs` epochs.

    An epoch is the real pairs, and as many fresh samples. `train` is made of `examples`.
    """
    if not settings.recombination:
        return []
    epochs = settings.recombination_epochs
    samples = recombination.recombine(
        examples,
        preprocessor,
        methods=settings.recombination,
        concat_size=settings.concat_size,
        count=epochs * len(train),
        seed=seed,
    )
    samples = [sample for sample in samples if len(sample.words) <= MAX_WORDS]
    logger.info("Recombination made %d pairs", len(samples))
    return [*train] * (epochs - 1) + samples if samples else []


def separators(settings: AugmentSettings) -> list[Instance]:
    """Returns an instance of what augmentation adds to the vocabularies, if anything."""
    separator = (SEPARATOR,)
    return [Instance(separator, separator)] if "concat" in settings.recombination else []


def _by_substitution(
    train: Sequence[Instance], preprocessor: Preprocessor, count: int, seed: int
) -> list[Instance]:
    """It works on the formalism's own tokens, and not on the codec's."""
    codec, plain = preprocessor.codec, dataclasses.replace(preprocessor, codec=Codec())
    decoded = [dataclasses.replace(i, tokens=tuple(codec.decode(i.tokens))) for i in train]
    new = substitute(decoded, plain, count=count, seed=seed)
    logger.info("Substitution made %d pairs", len(new))
    return [dataclasses.replace(i, tokens=tuple(codec.encode(i.tokens))) for i in new]


def _by_geca(
    train: Sequence[Instance], preprocessor: Preprocessor, settings: AugmentSettings, seed: int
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
