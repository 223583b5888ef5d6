"""The files under predictions/ and review/: judged lines, and the pairs that they are of."""

import dataclasses
import itertools
import operator
import posixpath
from collections.abc import Hashable, Sequence
from typing import Any, Self

from data_pipeline.example import Example, moment, tables_of
from data_pipeline.execution.tables import official
from data_pipeline.table import Table
from semtag_jax.evaluation.measures import MEASURES, Measure, Prediction
from semtag_jax.evaluation.scoring import Metrics, described
from semtag_jax.runs import folder as run_folder
from semtag_jax.runs.folder import RunFolder

# Up to this many training pairs leave so few held out that cross-validation is worth its time.
FEW_PAIRS = 500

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


@dataclasses.dataclass(frozen=True)
class Review:
    """Judged lines of the training pairs.

    Attributes:
        folds: How many parsers were trained for cross-validation, if any.
        lines: Each pair's, from the one of those that had not seen it.
        misfits: The lines that the run's own parser gets wrong, though it was trained on them.
    """

    folds: int
    lines: Sequence[Prediction]
    misfits: Sequence[Prediction]

    @classmethod
    def read(cls, folder: RunFolder) -> Self | None:
        """Returns None until `semtag report` has written them."""
        with folder.reading(name := run_folder.REVIEW):
            return cls(**folder.read(name)) if folder.has(name) else None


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
    with folder.reading(file := _file_of(name)):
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
        pairs = list(zip(lines, tables, strict=True))
        guesses = (official(line["prediction"], table) for line, table in pairs)
        folder.write(f"predictions/official/{side}.jsonl", guesses)
        folder.write(f"predictions/official/{side}.gold.jsonl", itertools.starmap(_gold, pairs))
    _write_with_tables(folder, _file_of(side), examples, lines)


def write_training_pairs(folder: RunFolder, examples: Sequence[Example]) -> None:
    """Keeps the pairs as they were read, since the user's files will change."""
    _write_with_tables(folder, run_folder.TRAINING_PAIRS, examples, list(map(described, examples)))


def _write_with_tables(
    folder: RunFolder, name: str, examples: Sequence[Example], lines: Sequence[Prediction]
) -> None:
    if tables := tables_of(examples):
        numbers = dict(zip(dict.fromkeys(tables), itertools.count()))
        folder.write(_tables_file(name), map(Table.to_json, numbers))
        lines = [line | {"table": numbers[t]} for line, t in zip(lines, tables, strict=True)]
    folder.write(name, lines)


def _file_of(side: str) -> str:
    return f"predictions/{side}.jsonl"


def _tables_file(name: str) -> str:
    return posixpath.join(posixpath.dirname(name), "tables", posixpath.basename(name))


def _gold(line: Prediction, table: Table) -> Prediction:
    sql = official(line["gold"], table)["query"]
    return {"table_id": table.id, "question": line["utterance"], "sql": sql}


def examples(folder: RunFolder, side: str) -> list[Example]:
    """Returns the examples that a side's lines were judged on."""
    return _examples(folder, _file_of(side))


def training_pairs(folder: RunFolder) -> list[Example]:
    """Returns those of the parser that the run leaves. An earlier release kept none."""
    name = run_folder.TRAINING_PAIRS
    return _examples(folder, name) if folder.has(name) else []


def _examples(folder: RunFolder, name: str) -> list[Example]:
    with folder.reading(file := _tables_file(name)):
        tables = list(map(Table.from_json, folder.read(file))) if folder.has(file) else []
    with folder.reading(name):
        return [
            Example(
                line["utterance"],
                line["gold"],
                line["category"],
                line["template"],
                tuple((marker, value) for marker, value in line["entities"]),
                origin=line.get("origin", ""),
                context=tables[line["table"]] if tables else None,
                now=moment(line["now"]) if "now" in line else None,
            )
            for line in folder.read(name)
        ]
