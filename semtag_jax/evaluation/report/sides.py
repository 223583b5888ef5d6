"""The judged predictions of a run's held-out sides."""

import dataclasses
from collections.abc import Callable, Hashable, Sequence

from semtag_jax import run_folder
from semtag_jax.evaluation.measures import MEASURES, Measure, Prediction
from semtag_jax.evaluation.scoring import Metrics
from semtag_jax.run_folder import RunFolder


@dataclasses.dataclass(frozen=True)
class Side:
    """One file of predictions/, and its part of metrics.json."""

    name: str
    lines: Sequence[Prediction]
    metrics: Metrics

    def measures(self) -> list[Measure]:
        return [measure for measure in MEASURES if measure.key in self.metrics]

    def outcomes(self, outcome: Callable[[Prediction], float | None]) -> list[float | None]:
        """Returns the outcome of each pair, and then a failure for each skipped row."""
        return [*map(outcome, self.lines), *[False] * self.metrics["skipped"]]

    def clusters(self) -> list[Hashable]:
        """Returns the cluster of each outcome. A skipped row's is unknown, so it stands alone."""
        return [*map(cluster, self.lines), *range(self.metrics["skipped"])]

    def wrong(self) -> list[Prediction]:
        return [line for line in self.lines if not line["exact_match"]]


def title(measure: Measure) -> str:
    return measure.label[0].upper() + measure.label[1:]


def cluster(line: Prediction) -> str:
    """Returns what is resampled as a whole: the pair's own table, or else its template."""
    return str(line.get("table", line["template"]))


def held_out(folder: RunFolder) -> list[Side]:
    """Returns the test sides, and then dev."""
    metrics = folder.read(run_folder.METRICS)
    return [
        Side(name, folder.read(f"predictions/{name}.jsonl"), metrics[name])
        for name in sorted(metrics, key=lambda name: name == "dev")
    ]
