"""The record of a run, from which a published figure can be traced: what ran, where and when."""

import datetime
import os
import pathlib
import platform
import subprocess
import sys
from typing import Any

import jax


def provenance() -> dict[str, Any]:
    """Returns the date, the commit, the hardware and the version of JAX."""
    devices = jax.devices()
    return {
        "date": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "commit": _commit(),
        "hardware": {
            "processor": _processor(),
            "cores": len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count(),
            "devices": f"{len(devices)} × {devices[0].device_kind}",
        },
        "jax": jax.__version__,
    }


def peak_memory_gb() -> float | None:
    """Returns the most host memory that this process has held."""
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9, 2)


def _commit() -> str | None:
    """Returns the commit of the code. `SEMTAG_COMMIT` names it for a copy with no repository."""
    root = pathlib.Path(__file__).parents[2]
    if "SEMTAG_COMMIT" in os.environ or not (root / ".git").exists():
        return os.environ.get("SEMTAG_COMMIT")
    command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=12"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def _processor() -> str:
    info = pathlib.Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())
