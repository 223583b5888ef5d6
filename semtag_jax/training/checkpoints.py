"""Orbax checkpoints of host arrays, which restore on any number of devices."""

import pathlib
from typing import Any, Self

import jax
import numpy as np
import orbax.checkpoint as ocp
from jaxtyping import PyTree

from data_pipeline.errors import InputError


class Checkpoints:
    """The checkpoints of one model. Each holds a tree of arrays and some JSON."""

    def __init__(self, folder: pathlib.Path, keep: int) -> None:
        options = ocp.CheckpointManagerOptions(
            max_to_keep=keep, enable_async_checkpointing=False, cleanup_tmp_directories=True
        )
        self._manager = ocp.CheckpointManager(folder.absolute(), options=options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._manager.close()

    def save(self, step: int, arrays: PyTree, progress: Any) -> None:
        arrays = jax.tree.map(np.asarray, arrays)
        items = ocp.args.Composite(
            arrays=ocp.args.StandardSave(arrays), progress=ocp.args.JsonSave(progress)
        )
        self._manager.save(step, args=items, force=True)

    def latest(self, like: PyTree) -> tuple[PyTree, Any] | None:
        """Returns the newest (arrays, progress), if there is one, in the structure of `like`."""
        if (step := self._manager.latest_step()) is None:
            return None
        like = jax.tree.map(lambda x: np.empty(x.shape, x.dtype), like)
        items = ocp.args.Composite(
            arrays=ocp.args.StandardRestore(like), progress=ocp.args.JsonRestore()
        )
        try:
            restored = self._manager.restore(step, args=items)
        except Exception as error:  # Orbax raises many kinds.
            path = self._manager.directory / str(step)
            raise InputError(f"{path} is damaged. Delete it to go on from before it.") from error
        return restored["arrays"], restored["progress"]
