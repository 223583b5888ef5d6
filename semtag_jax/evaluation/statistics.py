"""Confidence intervals and a paired test, over whole templates, and calibration.

Pairs of one template are right or wrong together far more often than chance would have it, so
treating them as independent would overstate the evidence.
"""

import collections
import dataclasses
from collections.abc import Hashable, Sequence

import numpy as np


@dataclasses.dataclass(frozen=True)
class Estimate:
    """A mean over pairs, and the ends of its 95% confidence interval."""

    mean: float
    low: float
    high: float


def bootstrap(
    values: Sequence[float],
    templates: Sequence[Hashable],
    weights: Sequence[float] | None = None,
    *,
    resamples: int = 2000,
    seed: int = 0,
) -> Estimate:
    """Returns the mean, with the percentile interval from drawing templates with replacement.

    Each pair has a value, such as whether it is right, and a template. There must be at least one.
    The interval has no width when all templates have the same mean, as a single one does.
    With `weights`, each resample has its own weighted mean, so none leaves the values' range.
    """
    weights = weights or [1] * len(values)
    weighted = [value * weight for value, weight in zip(values, weights, strict=True)]
    totals, sizes = _totals(weighted, templates), _totals(weights, templates)
    # Templates of equal total and size are interchangeable, so drawing how many there are of each
    # kind is the same resampling, at a cost that hardly grows with their number.
    kinds, counts = np.unique([(totals[t], sizes[t]) for t in sizes], axis=0, return_counts=True)
    draws = np.random.default_rng(seed).multinomial(len(sizes), counts / len(sizes), resamples)
    total, size = (draws @ kinds).T
    low, high = np.quantile(total[size > 0] / size[size > 0], [0.025, 0.975])
    return Estimate(sum(weighted) / sum(weights), float(low), float(high))


def paired_test(
    differences: Sequence[float],
    templates: Sequence[Hashable],
    *,
    resamples: int = 9999,
    seed: int = 0,
) -> float:
    """Returns the two-sided p-value of a permutation test that two systems are equally good.

    Each pair's difference is the first system's score minus the second's. A permutation swaps their
    answers on a random half of the templates. The least p-value is 1 / (resamples + 1).
    """
    totals = list(_totals(differences, templates).values())
    magnitudes, counts = np.unique(np.abs(totals), return_counts=True)
    swapped = np.random.default_rng(seed).binomial(counts, 0.5, (resamples, len(counts)))
    as_extreme = np.abs((counts - 2 * swapped) @ magnitudes) >= abs(sum(totals))
    return (1 + int(as_extreme.sum())) / (1 + resamples)


def calibration_error(confidences: Sequence[float], right: Sequence[bool], bins: int = 10) -> float:
    """Returns Σ_b (n_b / n) |accuracy_b − mean confidence_b|, over bins of equal width."""
    places = np.minimum(np.multiply(confidences, bins).astype(int), bins - 1)
    gaps = np.bincount(places, np.subtract(confidences, right, dtype=float))
    return float(np.abs(gaps).sum() / len(confidences))


def _totals(values: Sequence[float], templates: Sequence[Hashable]) -> dict[Hashable, float]:
    totals: dict[Hashable, float] = collections.defaultdict(int)
    for value, template in zip(values, templates, strict=True):
        totals[template] += value
    return totals
