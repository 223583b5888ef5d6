"""One run: pairs → EM tagger → tags → augmentation → parser → decoding → scores and report."""

import contextlib
from collections.abc import Iterable, Sequence

from jaxtyping import PyTree
from ml_collections import ConfigDict

from data_pipeline.files import paths
from semtag_jax import heartbeat
from semtag_jax.config import freeze
from semtag_jax.evaluation import regressions, report
from semtag_jax.evaluation.scoring import Metrics
from semtag_jax.runs import replacing
from semtag_jax.runs.stages import Run
from semtag_jax.runs.start import RunRequest, begin, refit
from semtag_jax.training import Task, loop


def run(
    config: ConfigDict,
    workdir: paths.Name,
    *,
    overwrite: bool = False,
    tagger_from: paths.Name | None = None,
) -> dict[str, Metrics]:
    """Trains or resumes, writes the run folder, and returns the metrics of each held-out side.

    Args:
        config: From `semtag_jax.config.load`.
        workdir: The run folder.
        overwrite: Whether to replace the run that it holds, which answers until this one is whole.
        tagger_from: Another run folder, whose tagger is reused if it is the same one.
    """
    return run_together([RunRequest(freeze(config), workdir, overwrite, tagger_from)])[0]


def run_together(requests: Sequence[RunRequest]) -> list[dict[str, Metrics]]:
    """Does runs that differ only in their seed, with their models trained side by side."""
    with contextlib.ExitStack() as stack:
        requests = [stack.enter_context(replacing.staged(request)) for request in requests]
        runs = trained([stack.enter_context(begin(request)) for request in requests])
        finished = [run.finish() for run in runs]
        if runs[0].settings.data.refit:
            refits = map(refit, requests, runs)
            finals = trained([stack.enter_context(begin(request)) for request in refits])
            for final, scored in zip(finals, finished, strict=True):
                final.finish_like(scored)
        for request, run, scored in zip(requests, runs, finished, strict=True):
            if request.replaces:
                regressions.write(old=request.replaces, new=run.folder)
            with heartbeat.stage("writing the report"):
                report.write(run.folder.path, parser=scored.parser)
        return [scored.metrics for scored in finished]


def trained(runs: list[Run]) -> list[Run]:
    """Trains every stage of runs that have begun, and leaves the weights in their folders."""

    def train(tasks: Iterable[Task]) -> list[PyTree]:
        return loop.train(
            [(t, run.settings, run.folder) for t, run in zip(tasks, runs, strict=True)]
        )

    settings = runs[0].settings
    taggers = (
        train(run.tagger_task() for run in runs) if settings.has_tagger else [None] * len(runs)
    )
    runs = [run.with_tagger(params) for run, params in zip(runs, taggers, strict=True)]
    parsers = train(run.parser_task() for run in runs)
    if settings.finetune.steps:
        train(run.parser_task("finetune", start) for run, start in zip(runs, parsers, strict=True))
    return runs
