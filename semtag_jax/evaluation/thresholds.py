"""The least scores that `semtag evaluate --fail-under` demands."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from data_pipeline import InputError
from semtag_jax.evaluation.measures import MEASURES, Measure
from semtag_jax.evaluation.scoring import Metrics


class Threshold(NamedTuple):
    """The percentage that a measure must reach."""

    measure: Measure
    percent: float

    @classmethod
    def read(cls, text: str) -> Self:
        """Reads "90", which is about exact match, or "precision=90"."""
        key, _, number = text.rpartition("=")
        measures = {measure.key: measure for measure in MEASURES}
        if key and key not in measures:
            raise InputError(f"--fail-under has no measure {key!r}, only {', '.join(measures)}")
        try:
            percent = float(number.removesuffix("%"))
        except ValueError:
            percent = math.nan
        # A share such as 0.9 would let almost any parser pass.
        if not (percent == 0 or 1 < percent <= 100):
            raise InputError(
                f"--fail-under takes a percentage above 1 and up to 100, such as 90, not {number!r}"
            )
        return cls(measures[key or "exact_match"], percent)


def shortfalls(thresholds: Sequence[Threshold], metrics: Mapping[str, Metrics]) -> Iterator[str]:
    """Yields a sentence for each side that misses a threshold, or that has no such score."""
    if thresholds and not metrics:
        raise InputError("this run has no held-out pairs for --fail-under. Give some in --input.")
    for measure, percent in thresholds:
        for side, scores in metrics.items():
            if measure.key not in scores:
                yield f"{side} has no {measure.label}, which must be at least {percent:g}"
            elif (score := round(100 * scores[measure.key], 9)) < percent:
                yield f"{side}: {measure.label} is {score:g}, which is under {percent:g}"
