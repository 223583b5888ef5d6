"""One side's scores: as a whole, and by confidence, category, length and template."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from semtag_jax.evaluation import statistics
from semtag_jax.evaluation.measures import Measure, Prediction
from semtag_jax.evaluation.predictions import Side, cluster
from semtag_jax.evaluation.scoring import ERROR_TYPES, by_length, by_novelty, grouped
from semtag_jax.evaluation.statistics import Estimate

_MAX_ROWS = 50
_THRESHOLDS = (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
_NOVELTY = {"new": "A value that training lacks", "seen": "None"}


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
        "by_words": _shares(by_length(lines, lambda line: len(line["words"]))),
        "by_tokens": _shares(by_length(lines, lambda line: len(tokenize(line["gold"])))),
        "by_novelty": _shares({_NOVELTY[name]: held for name, held in by_novelty(lines).items()}),
        "by_confidence": _by_confidence(lines),
        "by_category": [
            _share(name or "no category", categories[name]) for name in largest if any(categories)
        ],
        "by_template": [_share(template, templates[template]) for template in worst],
        "category_count": len(categories),
        "template_count": len(templates),
    }


def _measures(side: Side) -> Iterator[Share]:
    for measure in side.measures():
        outcomes, weights = measure.weighted_outcomes(side.lines, side.metrics["skipped"])
        rows = zip(outcomes, side.clusters(), weights, strict=True)
        if judged := [row for row in rows if row[0] is not None]:
            estimate = statistics.bootstrap(*zip(*judged, strict=True))
            yield Share(measure.title, len(judged), estimate)


def _error_type(side: Side, name: str) -> Share:
    label = name.replace("_", " ").capitalize()
    outcomes = side.outcomes(Measure(name, label, derive=lambda line: line["error_type"] == name))
    return Share(label, sum(outcomes), statistics.bootstrap(outcomes, side.clusters()))


def _share(label: str, lines: Sequence[Prediction], field: str = "exact_match") -> Share:
    right = [line[field] for line in lines]
    return Share(label, len(lines), statistics.bootstrap(right, list(map(cluster, lines))))


def _shares(groups: Mapping[str, Sequence[Prediction]]) -> list[Share]:
    return [_share(label, lines) for label, lines in groups.items()]


def _by_confidence(lines: Sequence[Prediction]) -> list[Share]:
    """The precision of each `decode.min_confidence` that leaves any answer."""
    if "confidence" not in lines[0]:
        return []
    kept = {least: [line for line in lines if line["confidence"] >= least] for least in _THRESHOLDS}
    return [
        _share(f"{least}, answering {len(some) / len(lines):.0%}", some, "normalized_match")
        for least, some in kept.items()
        if some
    ]


def _wrong(lines: Sequence[Prediction]) -> int:
    return sum(not line["exact_match"] for line in lines)
