"""`semtag train` and `semtag sweep`."""

import argparse
import logging

from etils import epath

from data_pipeline.files import paths
from semtag_jax import heartbeat, runtime
from semtag_jax.evaluation import printing, regressions
from semtag_jax.runs import folder as run_folder
from semtag_jax.runs import jobs
from semtag_jax.runs.folder import RunFolder
from semtag_jax.runs.jobs import Job
from semtag_jax.runs.sweep import sweep as run_sweep
from semtag_jax.training import hosts

logger = logging.getLogger(__name__)


@heartbeat.stage("starting the run")
def train(options: argparse.Namespace) -> None:
    runtime.prepare_to_train()
    job = Job(options.config, options.overrides)
    workdir = options.workdir or paths.parse("runs") / job.name
    with hosts.connected(options.coordinator, options.processes, options.process_id):
        records = jobs.run(
            [(job, workdir, None)], overwrite=options.overwrite, started=options.started
        )
    for record in records:
        _summarize(record, workdir)


def _summarize(record: jobs.Record, workdir: epath.Path) -> None:
    if "test" in record["metrics"]:
        print(printing.samples(RunFolder(workdir).read("predictions/test.jsonl")), end="\n\n")
    if record["config"]["data.corpus"] == "demo":
        print("These scores are on a synthetic corpus, and say nothing about real data.")
    print(printing.scores(record["metrics"]))
    if record["config"]["data.refit"]:
        print(f"\n{printing.refit(record['metrics'])}")
    if changes := regressions.Regressions.read(RunFolder(workdir)):
        print(f"\n{regressions.summary(changes)}")
    logger.info("Finished in %.0f s. See %s", record["seconds"], workdir / run_folder.REPORT)


@heartbeat.stage("running the sweep")
def sweep(options: argparse.Namespace) -> int:
    runtime.prepare_to_train()
    job = Job(options.config, options.overrides)
    first = job.settings.seed
    table, failed = run_sweep(
        job,
        options.presets.split() or [""],
        range(first, first + options.seeds),
        options.workdir,
        options.records or options.workdir / "records",
        options.together,
    )
    print(table, end="")
    if failed:
        logger.error("These runs failed, and the same command retries them: %s", ", ".join(failed))
    return 1 if failed else 0
