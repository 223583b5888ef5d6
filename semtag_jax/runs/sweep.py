"""Runs presets × seeds in one process, and tabulates the scores."""

import csv
import functools
import io
import itertools
import logging
import statistics
from collections.abc import Iterable, Mapping, Sequence

import jax
from etils import epath

from data_pipeline import InputError
from data_pipeline.corpora.dataset import Dataset, Loader
from data_pipeline.escaping import for_markdown, for_tex
from data_pipeline.files import paths
from semtag_jax import config
from semtag_jax.evaluation.measures import MEASURES
from semtag_jax.runs import folder as run_folder
from semtag_jax.runs import jobs, migrations, resuming
from semtag_jax.runs.folder import RunFolder
from semtag_jax.runs.jobs import Job, Record

logger = logging.getLogger(__name__)


def sweep(
    job: Job,
    presets: Sequence[str],
    seeds: Sequence[int],
    workdir: epath.Path,
    records: epath.Path,
    together: int | None = None,
) -> tuple[str, list[str]]:
    """Runs every cell that has no record yet, and writes table.md, table.csv and table.tex.

    Args:
        job: What all cells share.
        presets: For each row, presets to add to those of `job`, such as "transformer,st".
        seeds: The seeds of each row.
        workdir: Holds a run folder for each cell, and the tables.
        records: Holds a record for each cell that has finished.
        together: How many seeds to train side by side. By default all, but one on a CPU.

    Returns:
        The Markdown table, and the names of the cells that failed.
    """
    path, shared = config.split_spec(job.spec)
    cells = {
        (row, seed): Job(
            f"{path}:{','.join(filter(None, [shared, row]))}", {**job.overrides, "seed": str(seed)}
        )
        for seed in seeds
        for row in presets
    }
    load = functools.cache(Dataset.load)
    recorded = _recorded(cells.values(), records, load)
    taggers: dict[int, epath.Path] = {}

    def run(group: Sequence[Job]) -> None:
        """Runs cells side by side. If that fails, each gets a chance of its own."""
        names = ", ".join(cell.name for cell in group)
        logger.info("Sweep: %s", names)
        offered = taggers if group[0].settings.has_tagger else {}
        try:
            places = [(c, workdir / c.name, offered.get(c.settings.seed)) for c in group]
            done = jobs.run(places, load=load)
            for cell, record in zip(group, done, strict=True):
                RunFolder(records).write(f"{cell.name}.json", record)
                recorded[cell.name] = record
        except Exception as error:
            logger.error("%s failed: %s", names, error, exc_info=not isinstance(error, InputError))
            for cell in group if len(group) > 1 else ():
                run([cell])

    together = together or (1 if jax.default_backend() == "cpu" else len(seeds))
    for start, row in itertools.product(range(0, len(seeds), together), presets):
        group = [cells[row, seed] for seed in seeds[start : start + together]]
        if pending := [cell for cell in group if cell.name not in recorded]:
            run(pending)
        for cell in group:
            finished = RunFolder(workdir / cell.name).has(run_folder.METRICS)
            if finished and cell.settings.has_tagger:
                taggers[cell.settings.seed] = workdir / cell.name

    names = {row: [cells[row, seed].name for seed in seeds] for row in presets}
    results = {row: [recorded[n] for n in names[row] if n in recorded] for row in presets}
    failed = [cell.name for cell in cells.values() if cell.name not in recorded]
    tables = _tables(results)
    paths.write_together({workdir / f"table.{suffix}": table for suffix, table in tables.items()})
    return tables["md"], failed


def mean_and_deviation(shares: Sequence[float]) -> str:
    """Returns percentages such as "61.2 ± 1.4", with the sample standard deviation."""
    if len(shares) < 2:
        return f"{100 * shares[0]:.1f}" if shares else "–"
    return f"{100 * statistics.mean(shares):.1f} ± {100 * statistics.stdev(shares):.1f}"


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """Returns a table whose first row is its header."""
    return "".join(f"| {' | '.join(r)} |\n" for r in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def _recorded(cells: Iterable[Job], records: epath.Path, load: Loader) -> dict[str, Record]:
    """Returns the records that exist, by name, having checked every job's config and data."""
    by_name, digests = {}, {}
    for cell in cells:
        name, data = cell.name, cell.settings.data
        if data not in digests:
            digests[data] = load(data).digests()
        if not (records / f"{name}.json").exists():
            continue
        record = by_name[name] = RunFolder(records).read(f"{name}.json")
        changes = list(resuming.differences(migrations.settings(record["config"]), cell.settings))
        changes += resuming.changed_data(record, digests[data])
        if changes:
            raise InputError(
                f"{records / name}.json records a run that differs in {', '.join(changes)}. "
                "Use another --workdir and --records."
            )
    return by_name


def _tables(results: Mapping[str, Sequence[Record]]) -> dict[str, str]:
    scores: dict[tuple[str, str], dict[str, list[float]]] = {}
    for row, records in results.items():
        for side, metrics in (item for record in records for item in record["metrics"].items()):
            for measure in (m.key for m in MEASURES if m.headline and m.key in metrics):
                scores.setdefault((side, measure), {}).setdefault(row, []).append(metrics[measure])

    shown = [["presets", "n", *(" ".join(column).replace("_", " ") for column in scores)]]
    for row, records in results.items():
        cells = (mean_and_deviation(column.get(row, [])) for column in scores.values())
        shown.append([row or "default", str(len(records)), *cells])
    lines = [" & ".join(map(for_tex, row)) + r" \\" for row in shown]
    begin = rf"\begin{{tabular}}{{l{'r' * (len(scores) + 1)}}}"

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["presets", "side", "measure", "mean", "standard_deviation", "n"])
    for column, rows in scores.items():
        for row, values in rows.items():
            deviation = statistics.stdev(values) if len(values) > 1 else ""
            writer.writerow([row, *column, statistics.mean(values), deviation, len(values)])
    return {
        "md": markdown([list(map(for_markdown, row)) for row in shown]),
        "csv": text.getvalue(),
        "tex": "\n".join([begin, lines[0], r"\hline", *lines[1:], r"\end{tabular}", ""]),
    }
