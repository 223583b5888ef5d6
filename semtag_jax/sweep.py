"""Runs presets × seeds in one process, and tabulates the scores."""

import csv
import io
import logging
import pathlib
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from data_pipeline import dataset
from data_pipeline.errors import InputError
from semtag_jax import config as configs
from semtag_jax import networks, run_folder
from semtag_jax.jobs import Job
from semtag_jax.run_folder import RunFolder

_MEASURES = ("exact_match", "normalized_match", "execution_accuracy", "symbol_accuracy")

logger = logging.getLogger(__name__)

Record = dict[str, Any]


def sweep(
    job: Job,
    presets: Sequence[str],
    seeds: Sequence[int],
    workdir: pathlib.Path,
    records: pathlib.Path,
) -> tuple[str, list[str]]:
    """Runs every cell that has no record yet, and writes table.md, table.csv and table.tex.

    Args:
        job: What all cells share.
        presets: For each row, presets to add to those of `job`, such as "transformer,st".
        seeds: The seeds of each row.
        workdir: Holds a run folder for each cell, and the tables.
        records: Holds a record for each cell that has finished.

    Returns:
        The Markdown table, and the names of the cells that failed.
    """
    path, shared = configs.split_spec(job.spec)
    cells = {
        (row, seed): Job(
            f"{path}:{','.join(filter(None, [shared, row]))}", {**job.overrides, "seed": str(seed)}
        )
        for seed in seeds
        for row in presets
    }
    recorded = _recorded(cells.values(), records)
    results: dict[str, list[Record]] = {row: [] for row in presets}
    taggers: dict[int, pathlib.Path] = {}
    failed = []
    for (row, seed), cell in cells.items():
        name, has_tagger = cell.name(), networks.has_tagger(cell.config())
        try:
            if name not in recorded:
                logger.info("Sweep: %s", name)
                tagger = taggers.get(seed) if has_tagger else None
                recorded[name] = cell.run(workdir / name, tagger_from=tagger)
                RunFolder(records).write(f"{name}.json", recorded[name])
        except Exception as error:
            logger.error("%s failed: %s", name, error, exc_info=not isinstance(error, InputError))
            failed.append(name)
            continue
        results[row].append(recorded[name])
        if has_tagger and (workdir / name).exists():
            taggers[seed] = workdir / name
    tables = _tables(results)
    for suffix, table in tables.items():
        run_folder.write_atomically(workdir / f"table.{suffix}", table)
    return tables["md"], failed


def mean_and_deviation(shares: Sequence[float]) -> str:
    """Returns percentages such as "61.2 ± 1.4", with the sample standard deviation."""
    if len(shares) < 2:
        return f"{100 * shares[0]:.1f}" if shares else "–"
    return f"{100 * statistics.mean(shares):.1f} ± {100 * statistics.stdev(shares):.1f}"


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """Returns a table whose first row is its header."""
    return "".join(f"| {' | '.join(r)} |\n" for r in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def _recorded(jobs: Iterable[Job], records: pathlib.Path) -> dict[str, Record]:
    """Returns the records that exist, by name, having checked every job's config and data."""
    found, fingerprints = {}, {}
    for job in jobs:
        config, name = job.config(), job.name()
        if (data := str(config.data)) not in fingerprints:
            fingerprints[data] = dataset.load(config.data).fingerprint
        if not (records / f"{name}.json").exists():
            continue
        record = found[name] = RunFolder(records).read(f"{name}.json")
        changes = list(configs.differences(config, record["config"]))
        changes += ["the data"] * (record["data_fingerprint"] != fingerprints[data])
        if changes:
            raise InputError(
                f"{records / name}.json records a run that differs in {', '.join(changes)}. "
                "Use another --workdir and --records."
            )
    return found


def _tables(results: Mapping[str, Sequence[Record]]) -> dict[str, str]:
    scores: dict[tuple[str, str], dict[str, list[float]]] = {}
    for row, records in results.items():
        for side, metrics in (item for record in records for item in record["metrics"].items()):
            for measure in filter(metrics.__contains__, _MEASURES):
                scores.setdefault((side, measure), {}).setdefault(row, []).append(metrics[measure])

    shown = [["presets", "n", *(" ".join(column).replace("_", " ") for column in scores)]]
    for row, records in results.items():
        cells = (mean_and_deviation(column.get(row, [])) for column in scores.values())
        shown.append([row or "default", str(len(records)), *cells])
    lines = [" & ".join(row).replace("±", r"$\pm$").replace("–", "--") + r" \\" for row in shown]
    begin = rf"\begin{{tabular}}{{l{'r' * (len(scores) + 1)}}}"

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["presets", "side", "measure", "mean", "standard_deviation", "n"])
    for column, rows in scores.items():
        for row, values in rows.items():
            deviation = statistics.stdev(values) if values[1:] else ""
            writer.writerow([row, *column, statistics.mean(values), deviation, len(values)])
    return {
        "md": markdown(shown),
        "csv": text.getvalue(),
        "tex": "\n".join([begin, lines[0], r"\hline", *lines[1:], r"\end{tabular}", ""]),
    }
