"""Finds each question's best meaning, with a beam only for the readings that could hide it.

Greedy search finds any meaning whose probability p is over a half, and leaves 1 − p to all others.
That bounds their scores, and most often no beam need look for them.
"""

import dataclasses
import math
from collections.abc import Callable, Sequence

from data_pipeline.entities import Reading
from semtag_jax.config import DecodeSettings
from semtag_jax.families.predictor import Candidate
from semtag_jax.layers.sizes import LENGTH_CHECKS
from semtag_jax.prediction.ranker import score

_Search = Callable[[Sequence[Reading], DecodeSettings], list[list[Candidate]]]


def greedy(settings: DecodeSettings) -> DecodeSettings:
    """Returns the settings of the first search. With no rival to stop it, a loop is cut short."""
    max_length = min(settings.max_length, LENGTH_CHECKS[0] - 1)
    return dataclasses.replace(settings, beam_size=1, max_length=max_length)


@dataclasses.dataclass
class _Progress:
    """A reading, its candidates so far, and the share of its probability that they leave."""

    reading: Reading
    beam: Sequence[Candidate] = ()
    unseen: float = 1.0


def searched(
    questions: Sequence[Sequence[Reading]], search: _Search, settings: DecodeSettings
) -> list[list[tuple[Reading, Sequence[Candidate]]]]:
    """Returns some of each question's readings, with candidates among which its best one is."""
    progress = [[_Progress(reading) for reading in readings] for readings in questions]
    likeliest_reading, other_readings, all_readings = slice(1), slice(1, None), slice(None)
    for part in (likeliest_reading, other_readings):
        chosen = [one for question in progress for one in _promising(question, part, settings)]
        beams = search([one.reading for one in chosen], greedy(settings))
        for one, (candidate,) in zip(chosen, beams, strict=True):
            if candidate.finished and candidate.log_prob > math.log(0.5):
                one.beam, one.unseen = [candidate], -math.expm1(candidate.log_prob)
    chosen = [one for question in progress for one in _promising(question, all_readings, settings)]
    for one, beam in zip(chosen, search([one.reading for one in chosen], settings), strict=True):
        one.beam = beam
    return [[(one.reading, one.beam) for one in question if one.beam] for question in progress]


def _promising(
    readings: Sequence[_Progress], part: slice, settings: DecodeSettings
) -> Sequence[_Progress]:
    """Returns those of some readings that could still yield a better meaning than any so far.

    That needs log(p(reading) · unseen) / L^α ≥ the best score, where L bounds its length. A beam
    drops a hypothesis that is behind at one of `LENGTH_CHECKS`. We assume that another reading's
    meaning is at most twice as long as those found, so L is the first check that holds that.
    """
    firsts = [(one.reading, one.beam[0]) for one in readings if one.beam]
    if not firsts:
        return readings[part]
    best = max(score(reading, candidate, settings) for reading, candidate in firsts)
    length = max(len(candidate.tokens) + 1 for _, candidate in firsts)
    longest = next((n for n in LENGTH_CHECKS if n >= 2 * length), settings.max_length + 1)
    least = math.exp(best * longest**settings.length_penalty)
    return [one for one in readings[part] if math.exp(one.reading.log_prior) * one.unseen >= least]
