"""A run as the command line starts it: named after its config, timed, and recorded."""

import dataclasses
import pathlib
import shlex
import time
from collections.abc import Mapping
from typing import Any

from ml_collections import ConfigDict

from semtag_jax import config as configs
from semtag_jax import records, run_folder
from semtag_jax.run_folder import RunFolder


@dataclasses.dataclass(frozen=True)
class Job:
    """The value of `--config`, and of each `--config.KEY`."""

    spec: str
    overrides: Mapping[str, str]

    def config(self) -> ConfigDict:
        config = configs.load(self.spec, self.overrides)
        configs.validate(config)
        return config

    def name(self) -> str:
        """Returns "<config>-<presets>-<seed>", such as "atis_lambda-lstm-st-0"."""
        config = self.config()
        presets = (preset for preset in config.presets if preset != "short")
        return "-".join([config.name, *presets, str(config.seed)])

    def run(
        self,
        workdir: pathlib.Path,
        *,
        overwrite: bool = False,
        tagger_from: pathlib.Path | None = None,
        started: float | None = None,
    ) -> dict[str, Any]:
        """Runs the experiment, and writes and returns its record.

        Args:
            workdir: The run folder.
            overwrite: Whether to replace the run that it holds.
            tagger_from: Another run folder, whose tagger is reused if it is the same one.
            started: The `time.monotonic()` from which to count. By default, now.
        """
        started = started or time.monotonic()
        config, folder = self.config(), RunFolder(workdir)
        resumed = bool(folder.earlier(overwrite=overwrite))
        from semtag_jax import experiment  # Slow, so it comes after the checks.

        metrics = experiment.run(config, workdir, overwrite=overwrite, tagger_from=tagger_from)
        flags = [f"--config.{key}={value}" for key, value in self.overrides.items()]
        record = {
            "command": shlex.join(["semtag", f"--config={self.spec}", *flags]),
            "seed": config.seed,
            **records.provenance(),
            "seconds": round(time.monotonic() - started, 1),
            "from_scratch": not (resumed or tagger_from),
            "peak_memory_gb": records.peak_memory_gb(),
            "metrics": metrics,
            "data_fingerprint": folder.fingerprint(),
            "config": configs.flatten(folder.config()),
        }
        folder.write(run_folder.RECORD, record)
        return record
