"""One run: pairs → EM tagger → tags → augmentation → parser → decoding → scores and report."""

import contextlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ml_collections import ConfigDict

from data_pipeline.files import paths
from semtag_jax import networks, stages
from semtag_jax.evaluation.scoring import Metrics
from semtag_jax.networks import Trained
from semtag_jax.training import loop
from semtag_jax.training.task import Task


class Request(NamedTuple):
    """The arguments of `run`."""

    config: ConfigDict
    workdir: paths.Name
    overwrite: bool = False
    tagger_from: paths.Name | None = None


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
        overwrite: Whether to replace the run that it holds.
        tagger_from: Another run folder, whose tagger is reused if it is the same one.
    """
    return run_together([Request(config, workdir, overwrite, tagger_from)])[0]


def run_together(requests: Sequence[Request]) -> list[dict[str, Metrics]]:
    """Does runs that differ only in their seed, with their models trained side by side."""
    with contextlib.ExitStack() as stack:
        runs = [stack.enter_context(stages.begin(*request)) for request in requests]
        config = runs[0].config

        def train(task_of: Callable[[stages.Run], Task]) -> list[Trained]:
            tasks = [(task_of(run), run.config, run.folder) for run in runs]
            return list(
                map(Trained.on_device, (task.model for task, *_ in tasks), loop.train(tasks))
            )

        taggers = train(stages.Run.tagging) if networks.has_tagger(config) else [None] * len(runs)
        runs = [run.with_tags(tagger) for run, tagger in zip(runs, taggers, strict=True)]
        runs = list(map(stages.Run.with_parser, runs, train(stages.Run.parsing)))
        if config.finetune.steps:
            runs = list(map(stages.Run.with_parser, runs, train(stages.Run.finetuning)))
        return [run.finish() for run in runs]
