"""The judged predictions of a run's held-out sides."""

import dataclasses
from collections.abc import Callable, Hashable, Sequence

from semtag_jax import run_folder
from semtag_jax.evaluation.scoring import Metrics, Record
from semtag_jax.run_folder import RunFolder

# Whether a pair is right, or None if the measure cannot judge it.
Measure = Callable[[Record], bool | None]

# Each label, the key that metrics.json has when the measure applies, and the measure.
_MEASURES: Sequence[tuple[str, str, Measure]] = (
    ("Exact match", "exact_match", lambda record: record["exact_match"]),
    ("Normalised match", "normalized_match", lambda record: record["normalized_match"]),
    ("Execution accuracy", "execution_accuracy", lambda record: record["execution"]),
    ("WHERE clause", "where_accuracy", lambda record: record["where_accuracy"]),
    ("Jaccard of 1", "jaccard_strict", lambda record: record["jaccard_strict"]),
    ("Valid meaning", "valid", lambda record: record["error"] is None),
    (
        "Tagger: whole symbol set",
        "symbol_accuracy",
        lambda record: set(record["tags"]) - {None} == set(record["symbols"]),
    ),
)


@dataclasses.dataclass(frozen=True)
class Side:
    """One file of predictions/, and its part of metrics.json."""

    name: str
    records: Sequence[Record]
    metrics: Metrics

    def measures(self) -> dict[str, Measure]:
        return {label: measure for label, key, measure in _MEASURES if key in self.metrics}

    def outcomes(self, measure: Measure) -> list[bool | None]:
        """Returns the outcome of each pair, and then a failure for each skipped row."""
        return [*map(measure, self.records), *[False] * self.metrics["skipped"]]

    def clusters(self) -> list[Hashable]:
        """Returns the cluster of each outcome. A skipped row's is unknown, so it stands alone."""
        return [*map(cluster, self.records), *range(self.metrics["skipped"])]

    def wrong(self) -> list[Record]:
        return [record for record in self.records if not record["exact_match"]]


def cluster(record: Record) -> str:
    """Returns what is resampled as a whole: the pair's own table, or else its template."""
    return str(record.get("table", record["template"]))


def held_out(folder: RunFolder) -> list[Side]:
    """Returns the test sides, and then dev."""
    metrics = folder.read(run_folder.METRICS)
    return [
        Side(name, folder.read(f"predictions/{name}.jsonl"), metrics[name])
        for name in sorted(metrics, key=lambda name: name == "dev")
    ]
