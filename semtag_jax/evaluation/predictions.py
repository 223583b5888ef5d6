"""The files under predictions/: each held-out side's judged lines, and so its examples."""

import dataclasses
import itertools
import operator
from collections.abc import Hashable, Sequence
from typing import Any

from data_pipeline.example import Example, moment, tables_of
from data_pipeline.execution.tables import official
from data_pipeline.table import Table
from semtag_jax.evaluation.measures import MEASURES, Measure, Prediction
from semtag_jax.evaluation.scoring import Metrics
from semtag_jax.runs import folder as run_folder
from semtag_jax.runs.folder import RunFolder

# Each raises `KeyError` unless a line, or a side's metrics, has what every release has written.
_LINE = operator.itemgetter(
    *("utterance", "words", "tags", "prediction", "gold", "error", "error_type", "symbols"),
    *("exact_match", "normalized_match", "template", "category", "entities"),
)
_METRICS = operator.itemgetter("examples", "skipped", "truncated", "exact_match")


@dataclasses.dataclass(frozen=True)
class Side:
    """One file of predictions/, and its part of metrics.json."""

    name: str
    lines: Sequence[Prediction]
    metrics: Metrics

    def measures(self) -> list[Measure]:
        return [measure for measure in MEASURES if measure.key in self.metrics]

    def outcomes(self, measure: Measure) -> list[Any]:
        """Returns the outcome of each pair, and then a failure for each skipped row."""
        return measure.outcomes(self.lines, self.metrics["skipped"])

    def clusters(self) -> list[Hashable]:
        """Returns the cluster of each outcome. A skipped row's is unknown, so it stands alone."""
        return [*map(cluster, self.lines), *range(self.metrics["skipped"])]

    def wrong(self) -> list[Prediction]:
        return [line for line in self.lines if not line["exact_match"]]


def cluster(line: Prediction) -> str:
    """Returns what is resampled as a whole: the pair's own table, or else its template."""
    return str(line.get("table", line["template"]))


def held_out(folder: RunFolder) -> list[Side]:
    """Returns the test sides, and then dev."""
    metrics = folder.read(run_folder.METRICS)
    return [_side(folder, name, metrics[name]) for name in sorted(metrics, key="dev".__eq__)]


def _side(folder: RunFolder, name: str, metrics: Metrics) -> Side:
    with folder.reading(run_folder.METRICS):
        _METRICS(metrics)
    with folder.reading(file := f"predictions/{name}.jsonl"):
        side = Side(name, folder.read(file), metrics)
        if len(list(map(_LINE, side.lines))) + metrics["skipped"] != metrics["examples"]:
            raise ValueError("other lines than were scored")
        for measure in side.measures():
            side.outcomes(measure)
    return side


def write(
    folder: RunFolder, side: str, examples: Sequence[Example], lines: Sequence[Prediction]
) -> None:
    """Questions about tables also get their tables, and WikiSQL's own format."""
    if tables := tables_of(examples):
        numbers = dict(zip(dict.fromkeys(tables), itertools.count()))
        pairs = list(zip(lines, tables, strict=True))
        guesses = (official(line["prediction"], table) for line, table in pairs)
        folder.write(f"predictions/official/{side}.jsonl", guesses)
        folder.write(f"predictions/official/{side}.gold.jsonl", itertools.starmap(_gold, pairs))
        folder.write(f"predictions/tables/{side}.jsonl", map(Table.to_json, numbers))
        lines = [{**line, "table": numbers[table]} for line, table in pairs]
    folder.write(f"predictions/{side}.jsonl", lines)


def _gold(line: Prediction, table: Table) -> Prediction:
    sql = official(line["gold"], table)["query"]
    return {"table_id": table.id, "question": line["utterance"], "sql": sql}


def examples(folder: RunFolder, side: str) -> list[Example]:
    """Returns the examples that a side's lines were judged on."""
    with folder.reading(name := f"predictions/tables/{side}.jsonl"):
        tables = list(map(Table.from_json, folder.read(name))) if folder.has(name) else []
    with folder.reading(name := f"predictions/{side}.jsonl"):
        return [
            Example(
                line["utterance"],
                line["gold"],
                line["category"],
                line["template"],
                tuple((marker, value) for marker, value in line["entities"]),
                context=tables[line["table"]] if tables else None,
                now=moment(line["now"]) if "now" in line else None,
            )
            for line in folder.read(name)
        ]
