"""Searches with one run, or with several that share their vocabularies."""

import contextlib
import dataclasses
import sys
from collections.abc import Iterator, Sequence

import numpy as np

from data_pipeline.batches import Instance
from semtag_jax.config import DecodeSettings
from semtag_jax.families.predictor import Candidate, Predictor
from semtag_jax.runs.folder import VOCABULARIES, DamagedError


@contextlib.contextmanager
def weights_must_fit(*symptoms: type[Exception]) -> Iterator[None]:
    """Explains a folder whose files are of different runs, which shows only when a model runs."""
    try:
        yield
    except Exception as error:
        flax_errors = sys.modules.get("flax.errors")  # Some families never load Flax.
        if not isinstance(error, (*symptoms, flax_errors.FlaxError) if flax_errors else symptoms):
            raise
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
        tagged, log_probs = _tagged(predictor, questions, settings.batch_size)
        runs.append((predictor, tagged))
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


def _tagged(
    predictor: Predictor, questions: Sequence[Instance], batch_size: int
) -> tuple[list[Instance], list[np.ndarray] | None]:
    """Returns the questions with one run's tags, and its tagger's log p(z_i | x) if it has one."""
    if predictor.weights.tagger is None:
        return [dataclasses.replace(q, tags=(None,) * len(q.words)) for q in questions], None
    from semtag_jax.families.tagging import Tagging  # It loads JAX.

    tagging = Tagging(predictor.tagger(), predictor.vocabularies, predictor.weights.tagger)
    log_probs = tagging.log_probs(questions, batch_size)
    return tagging.tagged(questions, log_probs), log_probs
