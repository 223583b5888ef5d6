"""One side's scores: as a whole, and by confidence, category, length and template."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from semtag_jax.evaluation import statistics
from semtag_jax.evaluation.measures import Prediction
from semtag_jax.evaluation.predictions import Side, cluster
from semtag_jax.evaluation.scoring import ERROR_TYPES, grouped
from semtag_jax.evaluation.statistics import Estimate

_MAX_ROWS = 50
_LENGTH_BINS = 8
_COVERAGES = (10, 25, 50, 75, 90, 100)


@dataclasses.dataclass(frozen=True)
class Share:
    """A share of some pairs."""

    label: str
    pairs: int
    estimate: Estimate


def breakdown(side: Side, tokenize: Callable[[str], Sequence[str]]) -> dict[str, Any]:
    """Returns the tables of one side. The counts include the rows that were cut."""
    lines, tokenize = side.lines, functools.cache(tokenize)
    categories = grouped(lines, lambda line: line["category"])
    largest = sorted(categories, key=lambda name: (-len(categories[name]), name))[:_MAX_ROWS]
    templates = grouped(lines, lambda line: line["template"])
    worst = sorted(templates, key=lambda t: (-_wrong(templates[t]), -len(templates[t])))[:_MAX_ROWS]
    return {
        "side": side,
        "measures": list(_measures(side)),
        "error_types": [_error_type(side, name) for name in ERROR_TYPES],
        "by_words": _by_length(lines, lambda line: len(line["words"])),
        "by_tokens": _by_length(lines, lambda line: len(tokenize(line["gold"]))),
        "by_confidence": _by_confidence(lines),
        "by_category": [
            _exact_match(name or "no category", categories[name])
            for name in largest
            if any(categories)
        ],
        "by_template": [_exact_match(template, templates[template]) for template in worst],
        "category_count": len(categories),
        "template_count": len(templates),
    }


def _measures(side: Side) -> Iterator[Share]:
    for measure in side.measures():
        both = zip(side.outcomes(measure.outcome), side.clusters(), strict=True)
        if judged := [pair for pair in both if pair[0] is not None]:
            outcomes, clusters = zip(*judged, strict=True)
            yield Share(measure.title, len(judged), statistics.bootstrap(outcomes, clusters))


def _error_type(side: Side, name: str) -> Share:
    found = list(map(bool, side.outcomes(lambda line: line["error_type"] == name)))
    label = name.replace("_", " ").capitalize()
    return Share(label, sum(found), statistics.bootstrap(found, side.clusters()))


def _exact_match(label: str, lines: Sequence[Prediction]) -> Share:
    right = [line["exact_match"] for line in lines]
    return Share(label, len(lines), statistics.bootstrap(right, list(map(cluster, lines))))


def _by_length(lines: Sequence[Prediction], length: Callable[[Prediction], int]) -> list[Share]:
    """Bins are equally wide, but the last is open, so that a few outliers do not widen them all."""
    lines = sorted(lines, key=length)
    least, usual_most = length(lines[0]), length(lines[len(lines) * 98 // 100])
    width = math.ceil((usual_most - least + 1) / _LENGTH_BINS)
    bins = grouped(lines, lambda line: (min(length(line), usual_most) - least) // width)
    rows = []
    for held in bins.values():
        low, high = length(held[0]), length(held[-1])
        rows.append(_exact_match(f"{low}–{high}" if low < high else str(low), held))
    return rows


def _by_confidence(lines: Sequence[Prediction]) -> list[Share]:
    """Accuracy against coverage: each row keeps only the most confident share of the pairs."""
    if "confidence" not in lines[0]:
        return []
    ordered = sorted(lines, key=lambda line: -line["confidence"])
    kept = {share: ordered[: math.ceil(len(ordered) * share / 100)] for share in _COVERAGES}
    return [
        _exact_match(f"{share}%, down to {some[-1]['confidence']:.2f}", some)
        for share, some in kept.items()
    ]


def _wrong(lines: Sequence[Prediction]) -> int:
    return sum(not line["exact_match"] for line in lines)
