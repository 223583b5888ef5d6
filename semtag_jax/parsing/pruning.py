"""Finds each question's best meaning, with a beam only for the readings that could hide it.

Greedy search finds any meaning whose probability p is over a half, and leaves 1 − p to all others.
That bounds their scores, and most often no beam need look for them.
"""

import dataclasses
import math
from collections.abc import Callable, Sequence

from data_pipeline.linking import Reading
from semtag_jax.config import DecodeSettings
from semtag_jax.decoding.search import CHECKS
from semtag_jax.families import Guess
from semtag_jax.families.backend import Findings

# Maps readings and the size of a beam to what it finds for each.
Search = Callable[[Sequence[Reading], int], list[Findings]]


def score(reading: Reading, guess: Guess, settings: DecodeSettings) -> float:
    """Returns log p(meaning, reading) / length^α, where the length counts the end."""
    return (guess.log_prob + reading.log_prior) / (len(guess.tokens) + 1) ** settings.length_penalty


@dataclasses.dataclass
class _Lead:
    """A reading, what was found for it, and the share of its probability that was not."""

    reading: Reading
    findings: Findings | None = None
    unseen: float = 1.0


def searched(
    questions: Sequence[Sequence[Reading]], search: Search, settings: DecodeSettings
) -> list[list[tuple[Reading, Findings]]]:
    """Returns some of each question's readings, with findings that hold its best guess."""
    leads = [list(map(_Lead, readings)) for readings in questions]
    for part in (slice(1), slice(1, None)):
        chosen = [lead for own in leads for lead in _open(own, part, settings)]
        for lead, findings in zip(chosen, search([c.reading for c in chosen], 1), strict=True):
            (guess,) = findings.guesses
            if guess.finished and guess.log_prob > math.log(0.5):
                lead.findings, lead.unseen = findings, -math.expm1(guess.log_prob)
    chosen = [lead for own in leads for lead in _open(own, slice(None), settings)]
    found = search([lead.reading for lead in chosen], settings.beam_size)
    for lead, findings in zip(chosen, found, strict=True):
        lead.findings = findings
    return [[(lead.reading, lead.findings) for lead in own if lead.findings] for own in leads]


def _open(leads: Sequence[_Lead], part: slice, settings: DecodeSettings) -> Sequence[_Lead]:
    """Returns the leads of a part that could still yield a better guess than any so far.

    Such a guess does best by being long. A beam drops one that is behind at the next of `CHECKS`,
    and another reading's is taken to be at most twice as long as the best, or within that check.
    """
    found = [(lead.reading, lead.findings.guesses[0]) for lead in leads if lead.findings]
    if not found:
        return leads[part]
    best = max(score(reading, guess, settings) for reading, guess in found)
    length = max(len(guess.tokens) + 1 for _, guess in found)
    longest = next((check for check in CHECKS if check >= 2 * length), settings.max_length + 1)
    least = math.exp(best * longest**settings.length_penalty)
    return [lead for lead in leads[part] if math.exp(lead.reading.log_prior) * lead.unseen >= least]
