"""Orbax checkpoints of host arrays, which restore on any number of devices."""

import logging
import os
import re
import zlib
from typing import Any, Self

import jax
import numpy as np
import orbax.checkpoint as ocp
from etils import epath
from jaxtyping import PyTree

from data_pipeline import InputError
from data_pipeline.files import paths

# How TensorStore's message starts when the fault is the system's, and not in the bytes.
_FAULT = re.compile(
    "PERMISSION_DENIED|UNAUTHENTICATED|UNAVAILABLE|DEADLINE_EXCEEDED|RESOURCE_EXHAUSTED|ABORTED"
    "|CANCELLED|INTERNAL|UNKNOWN"
)

logger = logging.getLogger(__name__)


class Checkpoints:
    """The checkpoints of one model. Each holds a tree of arrays and a JSON object.

    Only the first of several processes may open them, and it waits for no other.
    """

    def __init__(self, folder: epath.Path, keep: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        alone = ocp.options.MultiprocessingOptions(
            active_processes={0} if jax.process_count() > 1 else None
        )
        options = ocp.CheckpointManagerOptions(
            max_to_keep=keep,
            create=False,
            enable_async_checkpointing=False,
            cleanup_tmp_directories=True,
            multiprocessing_options=alone,
        )
        handlers = {
            "arrays": ocp.StandardCheckpointHandler(multiprocessing_options=alone),
            "progress": ocp.JsonCheckpointHandler(multiprocessing_options=alone),
        }
        self._folder = folder if paths.is_remote(folder) else paths.parse(os.path.realpath(folder))
        self._manager = ocp.CheckpointManager(self._folder, options=options, item_handlers=handlers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._manager.close()

    def save(self, step: int, arrays: PyTree, progress: dict[str, Any]) -> None:
        """Older checkpoints are removed only once this one is whole."""
        arrays = jax.tree.map(np.asarray, arrays)
        items = ocp.args.Composite(
            arrays=ocp.args.StandardSave(arrays),
            progress=ocp.args.JsonSave({**progress, "checksum": _checksum(arrays)}),
        )
        try:
            self._manager.save(step, args=items, force=True)
        except (OSError, ValueError) as error:  # TensorStore raises the latter.
            raise InputError(
                f"cannot save update {step} in {self._folder}: {_cause(error)}. "
                "Make room, and the same command goes on from the last checkpoint."
            ) from error

    def latest(self, like: PyTree) -> tuple[PyTree, dict[str, Any]] | None:
        """Returns the newest sound (arrays, progress), if any were saved, shaped as `like`."""
        damaged = []
        for step in sorted(self._manager.all_steps(), reverse=True):
            path = self._folder / str(step)
            try:
                restored = self._restore(step, like)
            except Exception as error:  # Orbax raises many kinds.
                if fault := _fault(error, path):
                    raise InputError(
                        f"cannot read {path}: {fault}. Nothing in it was changed. "
                        "Put that right, and run the same command again."
                    ) from error
                damaged.append(path)
            else:
                self._set_aside(damaged, step)
                return restored
        if damaged:
            raise InputError(
                f"{damaged[0]} is damaged, or is not this run's, and there is no sound checkpoint "
                f"before it. Copy it again, or delete {self._folder} to train this model anew."
            )
        return None

    def _restore(self, step: int, like: PyTree) -> tuple[PyTree, dict[str, Any]]:
        like = jax.tree.map(lambda x: np.empty(x.shape, x.dtype), like)
        items = ocp.args.Composite(
            arrays=ocp.args.StandardRestore(like), progress=ocp.args.JsonRestore()
        )
        restored = self._manager.restore(step, args=items)
        arrays, progress = restored["arrays"], dict(restored["progress"])
        if progress.pop("checksum", None) not in (None, _checksum(arrays)):
            raise ValueError("wrong checksum")
        if jax.tree.map(np.shape, arrays) != jax.tree.map(np.shape, like):
            raise ValueError("other shapes")
        return arrays, progress

    def _set_aside(self, damaged: list[epath.Path], step: int) -> None:
        for path in damaged:
            logger.warning("%s is damaged, so training goes on from update %d", path, step)
            paths.remove(aside := path.parent / f"damaged-{path.name}")
            path.rename(aside)
        if damaged:
            self._manager.reload()


def _fault(error: Exception, checkpoint: epath.Path) -> str | None:
    """Returns what kept a checkpoint from being read, or None if its content is to blame."""
    of_the_system = isinstance(error, MemoryError | OSError) or _FAULT.match(str(error))
    if of_the_system and not isinstance(error, FileNotFoundError):
        return _cause(error)
    try:
        _read_all(checkpoint)  # To Orbax, what it may not look at is missing.
    except Exception as fault:  # A bucket's errors have no common class.
        return _cause(fault)
    return None


def _read_all(folder: epath.Path) -> None:
    for path in folder.iterdir():
        _read_all(path) if path.is_dir() else path.read_bytes()


def _cause(error: Exception) -> str:
    """Leaves out the steps and the settings that TensorStore puts around its messages."""
    message = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return re.split(r" \[\w+[ =\[]|\n", message)[0].rpartition(": ")[2]


def _checksum(arrays: PyTree) -> int:
    checksum = 0
    for array in jax.tree.leaves(arrays):
        checksum = zlib.crc32(np.asarray(array).tobytes(), checksum)
    return checksum
