"""One side's scores: as a whole, and by confidence, category, length and template."""

import collections
import dataclasses
import math
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from semtag_jax.evaluation import statistics
from semtag_jax.evaluation.report.sides import Side, cluster
from semtag_jax.evaluation.scoring import ERROR_TYPES, Record
from semtag_jax.evaluation.statistics import Estimate

_MAX_ROWS = 50
_LENGTH_BINS = 8
_COVERAGES = (10, 25, 50, 75, 90, 100)

_Item = TypeVar("_Item")
_Key = TypeVar("_Key")


@dataclasses.dataclass(frozen=True)
class Row:
    """A share of some pairs."""

    label: str
    pairs: int
    estimate: Estimate


@dataclasses.dataclass(frozen=True)
class Breakdown:
    """The tables of one side. The counts include the rows that were cut."""

    side: Side
    measures: list[Row]
    error_types: list[Row]
    by_words: list[Row]
    by_tokens: list[Row]
    by_confidence: list[Row]
    by_category: list[Row]
    by_template: list[Row]
    category_count: int
    template_count: int


def breakdown(side: Side, tokenize: Callable[[str], Sequence[str]]) -> Breakdown:
    records = side.records
    categories = _grouped(records, [record["category"] for record in records])
    largest = sorted(categories, key=lambda name: (-len(categories[name]), name))[:_MAX_ROWS]
    templates = _grouped(records, [record["template"] for record in records])
    worst = sorted(templates, key=lambda t: (-_wrong(templates[t]), -len(templates[t])))[:_MAX_ROWS]
    measures = [
        _row(label, side.outcomes(m), side.clusters()) for label, m in side.measures().items()
    ]
    return Breakdown(
        side,
        measures=[row for row in measures if row],
        error_types=[_error_type(side, name) for name in ERROR_TYPES],
        by_words=_by_length(records, [len(record["words"]) for record in records]),
        by_tokens=_by_length(records, [len(tokenize(record["gold"])) for record in records]),
        by_confidence=_by_confidence(records),
        by_category=[
            _exact_match(name or "no category", categories[name])
            for name in largest
            if any(categories)
        ],
        by_template=[_exact_match(template, templates[template]) for template in worst],
        category_count=len(categories),
        template_count=len(templates),
    )


def _row(label: str, outcomes: Sequence[bool | None], templates: Sequence[Hashable]) -> Row | None:
    judged = [(o, t) for o, t in zip(outcomes, templates, strict=True) if o is not None]
    if not judged:
        return None
    return Row(label, len(judged), statistics.bootstrap(*zip(*judged, strict=True)))


def _error_type(side: Side, name: str) -> Row:
    found = list(map(bool, side.outcomes(lambda record: record["error_type"] == name)))
    label = name.replace("_", " ").capitalize()
    return Row(label, sum(found), statistics.bootstrap(found, side.clusters()))


def _exact_match(label: str, records: Sequence[Record]) -> Row:
    right = [record["exact_match"] for record in records]
    return Row(label, len(records), statistics.bootstrap(right, list(map(cluster, records))))


def _by_length(records: Sequence[Record], lengths: Sequence[int]) -> list[Row]:
    """Bins are equally wide, but the last is open, so that a few outliers do not widen them all."""
    least, usual_most = min(lengths), sorted(lengths)[len(lengths) * 98 // 100]
    width = math.ceil((usual_most - least + 1) / _LENGTH_BINS)
    bins = [(min(length, usual_most) - least) // width for length in lengths]
    held = _grouped(lengths, bins)
    rows = []
    for index, members in sorted(_grouped(records, bins).items()):
        low, high = min(held[index]), max(held[index])
        rows.append(_exact_match(f"{low}–{high}" if low < high else str(low), members))
    return rows


def _by_confidence(records: Sequence[Record]) -> list[Row]:
    """Accuracy against coverage: each row keeps only the most confident share of the pairs."""
    if "confidence" not in records[0]:
        return []
    ordered = sorted(records, key=lambda record: -record["confidence"])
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


def _wrong(records: Sequence[Record]) -> int:
    return sum(not record["exact_match"] for record in records)
