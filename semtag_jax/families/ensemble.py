"""Searches with one run, or with several that share their vocabularies."""

import contextlib
from collections.abc import Iterator, Sequence

import flax.errors
import numpy as np

from data_pipeline.batches import Instance
from semtag_jax.config import DecodeSettings
from semtag_jax.families import tagging
from semtag_jax.families.predictor import Candidate, Predictor
from semtag_jax.runs.folder import VOCABULARIES, DamagedError


@contextlib.contextmanager
def weights_must_fit(*symptoms: type[Exception]) -> Iterator[None]:
    """Explains a folder whose files are of different runs, which shows only when a model runs."""
    errors: tuple[type[Exception], ...] = flax.errors.FlaxError, *symptoms
    try:
        yield
    except errors as error:
        raise DamagedError(
            f"the run's weights do not fit its config.json and {VOCABULARIES}, so one of them is "
            "another run's. Copy the folder again, or repeat its training command."
        ) from error


@weights_must_fit()
def search(
    predictors: Sequence[Predictor], questions: Sequence[Instance], settings: DecodeSettings
) -> list[list[Candidate]]:
    """Tags the questions, and returns each one's candidates with the taggers' mean opinion."""
    if not questions:
        return []
    runs, opinions = [], []
    for predictor in predictors:
        tagger = tagging.Tagging(
            predictor.tagger(), predictor.vocabularies, predictor.weights.tagger
        )
        log_probs = tagger.log_probs(questions, settings.batch_size)
        runs.append((predictor, tagger.tagged(questions, log_probs)))
        if log_probs is not None:
            opinions.append(log_probs)
    beams = predictors[0].search(runs, settings)
    if not opinions:
        return beams
    means = (np.exp(log_probs).mean(axis=0) for log_probs in zip(*opinions, strict=True))
    return [
        [candidate._replace(tag_probs=mean) for candidate in beam]
        for beam, mean in zip(beams, means, strict=True)
    ]
