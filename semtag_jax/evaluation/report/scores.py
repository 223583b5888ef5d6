"""One side's scores: as a whole, and by confidence, category, length and template."""

import collections
import dataclasses
import math
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from semtag_jax.evaluation import statistics
from semtag_jax.evaluation.measures import Prediction
from semtag_jax.evaluation.report.sides import Side, cluster, title
from semtag_jax.evaluation.scoring import ERROR_TYPES
from semtag_jax.evaluation.statistics import Estimate

_MAX_ROWS = 50
_LENGTH_BINS = 8
_COVERAGES = (10, 25, 50, 75, 90, 100)

_Item = TypeVar("_Item")
_Key = TypeVar("_Key")


@dataclasses.dataclass(frozen=True)
class Share:
    """A share of some pairs."""

    label: str
    pairs: int
    estimate: Estimate


@dataclasses.dataclass(frozen=True)
class Breakdown:
    """The tables of one side. The counts include the rows that were cut."""

    side: Side
    measures: list[Share]
    error_types: list[Share]
    by_words: list[Share]
    by_tokens: list[Share]
    by_confidence: list[Share]
    by_category: list[Share]
    by_template: list[Share]
    category_count: int
    template_count: int


def breakdown(side: Side, tokenize: Callable[[str], Sequence[str]]) -> Breakdown:
    lines = side.lines
    categories = _grouped(lines, [line["category"] for line in lines])
    largest = sorted(categories, key=lambda name: (-len(categories[name]), name))[:_MAX_ROWS]
    templates = _grouped(lines, [line["template"] for line in lines])
    worst = sorted(templates, key=lambda t: (-_wrong(templates[t]), -len(templates[t])))[:_MAX_ROWS]
    measures = [_row(title(m), side.outcomes(m.outcome), side.clusters()) for m in side.measures()]
    return Breakdown(
        side,
        measures=[row for row in measures if row],
        error_types=[_error_type(side, name) for name in ERROR_TYPES],
        by_words=_by_length(lines, [len(line["words"]) for line in lines]),
        by_tokens=_by_length(lines, [len(tokenize(line["gold"])) for line in lines]),
        by_confidence=_by_confidence(lines),
        by_category=[
            _exact_match(name or "no category", categories[name])
            for name in largest
            if any(categories)
        ],
        by_template=[_exact_match(template, templates[template]) for template in worst],
        category_count=len(categories),
        template_count=len(templates),
    )


def _row(
    label: str, outcomes: Sequence[float | None], templates: Sequence[Hashable]
) -> Share | None:
    judged = [(o, t) for o, t in zip(outcomes, templates, strict=True) if o is not None]
    if not judged:
        return None
    return Share(label, len(judged), statistics.bootstrap(*zip(*judged, strict=True)))


def _error_type(side: Side, name: str) -> Share:
    found = list(map(bool, side.outcomes(lambda line: line["error_type"] == name)))
    label = name.replace("_", " ").capitalize()
    return Share(label, sum(found), statistics.bootstrap(found, side.clusters()))


def _exact_match(label: str, lines: Sequence[Prediction]) -> Share:
    right = [line["exact_match"] for line in lines]
    return Share(label, len(lines), statistics.bootstrap(right, list(map(cluster, lines))))


def _by_length(lines: Sequence[Prediction], lengths: Sequence[int]) -> list[Share]:
    """Bins are equally wide, but the last is open, so that a few outliers do not widen them all."""
    least, usual_most = min(lengths), sorted(lengths)[len(lengths) * 98 // 100]
    width = math.ceil((usual_most - least + 1) / _LENGTH_BINS)
    bins = [(min(length, usual_most) - least) // width for length in lengths]
    held = _grouped(lengths, bins)
    rows = []
    for index, members in sorted(_grouped(lines, bins).items()):
        low, high = min(held[index]), max(held[index])
        rows.append(_exact_match(f"{low}–{high}" if low < high else str(low), members))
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


def _grouped(items: Sequence[_Item], keys: Sequence[_Key]) -> dict[_Key, list[_Item]]:
    groups = collections.defaultdict(list)
    for item, key in zip(items, keys, strict=True):
        groups[key].append(item)
    return groups


def _wrong(lines: Sequence[Prediction]) -> int:
    return sum(not line["exact_match"] for line in lines)
