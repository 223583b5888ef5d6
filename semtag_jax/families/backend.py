"""Trained models as a `Parser` sees them: instances in, tag probabilities and guesses out."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import flax.errors
import jax
import numpy as np
from jaxtyping import PyTree

from data_pipeline.batches import Instance
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.families import FAMILIES, tagging
from semtag_jax.families.family import Family, Guess, Searcher
from semtag_jax.families.seq2seq import constraints
from semtag_jax.runs.folder import VOCABULARIES, DamagedError, RunFolder


class Findings(NamedTuple):
    """For one question: p(z_i | x) as [n, tags], if there is a tagger, and the guesses."""

    tag_probs: np.ndarray | None
    guesses: Sequence[Guess]


@contextlib.contextmanager
def fitting(symptoms: tuple[type[Exception], ...] = (flax.errors.FlaxError,)) -> Iterator[None]:
    """Explains a misfit that loading cannot see: format 1 does not list the weights' shapes."""
    try:
        yield
    except symptoms as error:
        raise DamagedError(
            f"the run's weights do not fit its config.json and {VOCABULARIES}, so one of them is "
            "another run's. Copy the folder again, or repeat its training command."
        ) from error


@dataclasses.dataclass(frozen=True, eq=False)
class Backend:
    """One run's family and parameters, and those of any others that search with it."""

    family: Family
    tagger: PyTree = None
    parser: PyTree = None
    ensemble: tuple["Backend", ...] = ()

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        tagger = folder.weights("tagger") if settings.has_tagger else None
        params = jax.device_put((tagger, folder.weights(settings.stages[-1])))
        kind = FAMILIES[settings.parser.family]
        with folder.reading(VOCABULARIES):
            return cls(kind.load(settings, folder), *params)

    @fitting()
    def search(
        self,
        questions: Sequence[Instance],
        settings: DecodeSettings,
        rules: constraints.Automaton | None = None,
    ) -> list[Findings]:
        """Each run reads its own tagger's tags. Their probabilities are the mean over the runs."""
        if not questions:
            return []
        runs, opinions = [], []
        for run in (self, *self.ensemble):
            scores = tagging.log_probs(run.family, run.tagger, questions, settings.batch_size)
            tagged = tagging.tagged(run.family, questions, scores)
            runs.append(Searcher(run.family, run._for_search, tagged))
            opinions += [] if scores is None else [scores]
        means = [np.exp(each).mean(axis=0) for each in zip(*opinions, strict=True)]
        guesses = self.family.search(runs, settings, rules)
        return list(map(Findings, means or [None] * len(questions), guesses))

    @functools.cached_property
    def _for_search(self) -> PyTree:
        with fitting((KeyError, ValueError)):
            return self.family.for_search(self.parser)
