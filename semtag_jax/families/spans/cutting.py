"""The ways to cut an utterance into requests: "lock the door | and | dim the lamp"."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from data_pipeline.formalisms.frames import Framed
from data_pipeline.text import Extent
from semtag_jax.families.spans.parts import Aligned, Joined, between, joins

_LEAST_LOG_ODDS = math.log(0.03)
_MOST_CUTS = 4


class Way(NamedTuple):
    """The pieces of each request, and the log-odds of cutting so against not cutting at all."""

    requests: tuple[Extent, ...]
    log_odds: float


def applies(formalism: Framed) -> bool:
    """Returns whether a meaning can be several calls. Labelled brackets have only one root."""
    return formalism.has_calls and not formalism.keeps_words


def prior(single: Sequence[Aligned], joined: Sequence[Joined]) -> float:
    """Returns `Catalogue.cut_log_odds`. An "and" inside or between values says nothing of it."""
    uncut = sum(
        any(
            pair.pieces[end - 1][-1].isalpha() and not pair.tags()[end]
            for _, end in joins(pair.pieces)
        )
        for pair in single
    )
    return min(math.log((len(joined) + 1) / (uncut + 1)), 0.0)


def ways(pieces: Sequence[str], cuts: np.ndarray | None) -> list[Way]:
    """Returns the way that leaves the pieces whole, and then each that takes some likely cuts.

    >>> ways(["go", " and", " stop"], np.array([0.0, 0.0, 2.0]))
    [Way(requests=((0, 3),), log_odds=0), Way(requests=((0, 1), (2, 3)), log_odds=2.0)]
    """
    log_odds = {} if cuts is None else {join: float(cuts[join[1]]) for join in joins(pieces)}
    likely = [join for join in log_odds if log_odds[join] > _LEAST_LOG_ODDS]
    likely = sorted(likely, key=log_odds.__getitem__)[-_MOST_CUTS:]
    return [
        Way(tuple(between(chosen, len(pieces))), sum(log_odds[join] for join in chosen))
        for count in range(len(likely) + 1)
        for chosen in itertools.combinations(likely, count)
    ]
