"""Finds each question's best meaning, with a beam only for the readings that could hide it.

Greedy search finds any meaning whose probability p is over a half, and leaves 1 − p to all others.
That bounds their scores, and most often no beam need look for them.
"""

import dataclasses
import math
from collections.abc import Callable, Sequence

from data_pipeline.entities import Reading
from semtag_jax.config import DecodeSettings
from semtag_jax.families.backend import Findings
from semtag_jax.layers.beam import CHECKS
from semtag_jax.prediction.candidates import score

_Search = Callable[[Sequence[Reading], DecodeSettings], list[Findings]]


def greedy(settings: DecodeSettings) -> DecodeSettings:
    """Returns the settings of the first search. With no rival to stop it, a loop is cut short."""
    return dataclasses.replace(
        settings, beam_size=1, max_length=min(settings.max_length, CHECKS[0] - 1)
    )


@dataclasses.dataclass
class _Lead:
    """A reading, what was found for it, and the share of its probability that was not."""

    reading: Reading
    findings: Findings | None = None
    unseen: float = 1.0


def searched(
    questions: Sequence[Sequence[Reading]], search: _Search, settings: DecodeSettings
) -> list[list[tuple[Reading, Findings]]]:
    """Returns some of each question's readings, with findings that hold its best guess."""
    leads = [list(map(_Lead, readings)) for readings in questions]
    for part in (slice(1), slice(1, None)):
        chosen = [lead for own in leads for lead in _open(own, part, settings)]
        found = search([lead.reading for lead in chosen], greedy(settings))
        for lead, findings in zip(chosen, found, strict=True):
            (guess,) = findings.guesses
            if guess.finished and guess.log_prob > math.log(0.5):
                lead.findings, lead.unseen = findings, -math.expm1(guess.log_prob)
    chosen = [lead for own in leads for lead in _open(own, slice(None), settings)]
    found = search([lead.reading for lead in chosen], settings)
    for lead, findings in zip(chosen, found, strict=True):
        lead.findings = findings
    return [[(lead.reading, lead.findings) for lead in own if lead.findings] for own in leads]


def _open(leads: Sequence[_Lead], part: slice, settings: DecodeSettings) -> Sequence[_Lead]:
    """Returns the leads of a part that could still yield a better guess than any so far.

    That needs log(p(reading) · unseen) / L^α ≥ the best score, where L bounds its length. A beam
    drops a hypothesis that is behind at one of `CHECKS`. That another reading's meaning is no
    longer is assumed, so L is the first check that holds twice what was found.
    """
    found = [(lead.reading, lead.findings.guesses[0]) for lead in leads if lead.findings]
    if not found:
        return leads[part]
    best = max(score(reading, guess, settings) for reading, guess in found)
    length = max(len(guess.tokens) + 1 for _, guess in found)
    longest = next((check for check in CHECKS if check >= 2 * length), settings.max_length + 1)
    least = math.exp(best * longest**settings.length_penalty)
    return [lead for lead in leads[part] if math.exp(lead.reading.log_prior) * lead.unseen >= least]
