"""A run as the command line starts it: named after its config, timed, and recorded."""

import dataclasses
import functools
import shlex
import time
from collections.abc import Mapping, Sequence
from typing import Any

from data_pipeline.corpora.dataset import Dataset, Loader
from data_pipeline.files import paths
from semtag_jax import config
from semtag_jax.config import Settings, validate
from semtag_jax.runs import folder as run_folder
from semtag_jax.runs import records, resuming
from semtag_jax.runs.folder import RunFolder
from semtag_jax.training import hosts

Record = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Job:
    """The value of `--config`, and of each `--config.KEY`."""

    spec: str
    overrides: Mapping[str, str]

    @functools.cached_property
    def settings(self) -> Settings:
        settings = config.freeze(config.load(self.spec, self.overrides))
        validate(settings)
        return settings

    @property
    def name(self) -> str:
        """Such as "atis_lambda-lstm-st-0": the config, the presets and the seed."""
        presets = (preset for preset in self.settings.presets if preset != "short")
        return "-".join([self.settings.name, *presets, str(self.settings.seed)])

    @property
    def command(self) -> str:
        flags = [f"--config.{key}={value}" for key, value in self.overrides.items()]
        return shlex.join(["semtag", f"--config={self.spec}", *flags])


def run(
    jobs: Sequence[tuple[Job, paths.Name, paths.Name | None]],
    *,
    overwrite: bool = False,
    started: float | None = None,
    load: Loader = Dataset.load,
) -> list[Record]:
    """Runs jobs that differ only in their seed side by side, and writes and returns their records.

    Of several processes, only the first has any records.

    Args:
        jobs: Each with its run folder, and another run whose tagger is reused if it is the same.
        overwrite: Whether to replace the runs that the folders hold.
        started: The `time.monotonic()` from which to count. By default, now.
        load: Gives the data that some settings name.
    """
    started = started or time.monotonic()
    folders = [RunFolder(workdir) for _, workdir, _ in jobs]
    resumed = [hosts.is_first() and bool(resuming.earlier(f, overwrite=overwrite)) for f in folders]
    from semtag_jax import experiment  # Slow, so it comes after the checks.

    requests = [
        experiment.RunRequest(j.settings, path, overwrite, other, load) for j, path, other in jobs
    ]
    results = experiment.run_together(requests)
    if not hosts.is_first():
        return []
    job_records = []
    for (job, _, tagger_from), folder, metrics, was_resumed in zip(
        jobs, folders, results, resumed, strict=True
    ):
        record = {
            "command": job.command,
            "seed": job.settings.seed,
            **records.provenance(),
            "seconds": round(time.monotonic() - started, 1),
            "from_scratch": not (was_resumed or tagger_from),
            "side_by_side": len(jobs),
            "peak_memory_gb": records.peak_memory_gb(),
            "metrics": metrics,
            **{key: folder.header().get(key) for key in resuming.DIGESTS},
            "config": folder.settings().flat(),
        }
        folder.write(run_folder.RECORD, record)
        job_records.append(record)
    return job_records
