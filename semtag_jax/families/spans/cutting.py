"""The ways to cut an utterance into requests: "lock the door | and | dim the lamp"."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from data_pipeline.formalisms.frames import Framed
from data_pipeline.text import Extent
from data_pipeline.values.mentions import Mention, kind_of
from semtag_jax.families.spans import forms
from semtag_jax.families.spans.parts import Aligned, Joined, Part, between, joins

_LEAST_LOG_ODDS = math.log(0.03)
_MOST_CUTS = 4
# What `has_spare_value` adds to the log-odds of each cut.
FOR_A_SPARE_VALUE = 6.0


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


def has_spare_value(call: Part, mentions: Sequence[Mention]) -> bool:
    """Returns whether a call takes one value of some kind, and leaves another such value unused.

    That is a sign of a second request, as in "order 5 bags of oats and 3 of hay".
    """
    kinds = {kind_of(part.slot.name) for part in call.parts if forms.converts(part.slot)}
    used = {at for part in call.parts for at in range(part.start, part.end)}
    return any(m.kind in kinds and used.isdisjoint(range(*m.span)) for m in mentions)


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
