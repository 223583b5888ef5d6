"""Orbax checkpoints of host arrays, which restore on any number of devices."""

import logging
import re
import zlib
from collections.abc import Mapping
from typing import Any, Self

import jax
import numpy as np
import orbax.checkpoint as ocp
from etils import epath
from jaxtyping import PyTree

from data_pipeline import InputError
from data_pipeline.files import paths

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
        self._folder = folder if paths.is_remote(folder) else folder.resolve()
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
            cause = _cause(error).rpartition(": ")[2]
            raise InputError(
                f"cannot save update {step} in {self._folder}: {cause}. "
                "Make room, and the same command goes on from the last checkpoint."
            ) from error

    def latest(self, like: PyTree) -> tuple[PyTree, dict[str, Any]] | None:
        """Returns the newest sound (arrays, progress), if any were saved, shaped as `like`."""
        damaged: dict[epath.Path, str] = {}
        for step in sorted(self._manager.all_steps(), reverse=True):
            try:
                restored = self._restore(step, like)
            except (MemoryError, PermissionError):
                raise
            except Exception as error:  # Orbax raises many kinds.
                damaged[self._folder / str(step)] = _cause(error)
            else:
                self._set_aside(damaged, step)
                return restored
        for path, cause in damaged.items():
            raise InputError(
                f"{path} is damaged ({cause}), and there is no sound checkpoint before it. "
                f"Delete {self._folder} to train this model again."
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
        return arrays, progress

    def _set_aside(self, damaged: Mapping[epath.Path, str], step: int) -> None:
        for path, cause in damaged.items():
            logger.warning(
                "%s is damaged, so training goes on from update %d: %s", path, step, cause
            )
            paths.remove(aside := path.parent / f"damaged-{path.name}")
            path.rename(aside)
        if damaged:
            self._manager.reload()


def _cause(error: Exception) -> str:
    """Leaves out the settings that TensorStore appends to its messages."""
    return re.split(r" \[\w+[ =]|\n", str(error))[0]


def _checksum(arrays: PyTree) -> int:
    checksum = 0
    for array in jax.tree.leaves(arrays):
        checksum = zlib.crc32(np.asarray(array).tobytes(), checksum)
    return checksum
