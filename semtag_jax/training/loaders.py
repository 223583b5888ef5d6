"""Turns batch plans into batches that are ready for pmap. Both loaders give the same ones."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Sequence

import jax
import numpy as np
from jaxtyping import ArrayLike, Float, Int, PyTree

from data_pipeline.batches import Arrays, BatchPlan, tfdata
from semtag_jax.training import devices


@dataclasses.dataclass(frozen=True)
class Feed:
    """The data and the plan of each member of a group of runs, and this process's share of them.

    The members' buckets have the same shapes, so at each step they all read the same bucket.
    """

    members: Sequence[Sequence[Arrays]]
    plans: Sequence[BatchPlan]

    @functools.cached_property
    def buckets(self) -> list[Arrays]:
        """The buckets of all members, joined: each has one member's rows after another's."""
        return jax.tree.map(
            lambda *arrays: np.concatenate(arrays) if len(arrays) > 1 else arrays[0],
            *map(list, self.members),
        )

    @functools.cached_property
    def weight(self) -> Float[np.ndarray, "devices members rows"]:
        """Rows of weight 0 fill a batch up to a multiple of the number of devices."""
        return _shard(np.ones((len(self.plans), self.plans[0].batch_size), np.float32))

    def select(self, step: int) -> tuple[int, Int[np.ndarray, "devices members rows"]]:
        """Returns the bucket of a step, and its rows in `buckets`."""
        (bucket, *_), rows = zip(*(plan(step) for plan in self.plans), strict=True)
        offsets = self.plans[0].bucket_sizes[bucket] * np.arange(len(rows), dtype=np.int32)
        return bucket, _shard(np.stack(rows) + offsets[:, None])

    def batches(self, loader: str, steps: Iterable[int]) -> Iterator[Arrays]:
        """Yields the batch of each step as [devices, members, rows, ...], with its "weight"."""
        load = {"tfdata": tfdata.batches, "resident": _resident}[loader]
        for batch in load(self.buckets, map(self.select, steps)):
            yield {**batch, "weight": self.weight}


def gather(bucket: PyTree, rows: ArrayLike) -> PyTree:
    return {field: values[rows] for field, values in bucket.items()}


def _shard(rows: np.ndarray) -> np.ndarray:
    count = jax.device_count()
    padded = np.pad(rows, ((0, 0), (0, -rows.shape[1] % count)))
    shards = padded.reshape(len(rows), count, -1).swapaxes(0, 1)
    return np.split(shards, jax.process_count())[jax.process_index()]


def _resident(
    buckets: Sequence[Arrays], selections: Iterator[tuple[int, np.ndarray]]
) -> Iterator[Arrays]:
    """Holds the corpus on every device, and sends only row numbers."""
    if jax.default_backend() == "cpu":  # There NumPy gathers as fast, with nothing to compile.
        return (gather(buckets[bucket], rows) for bucket, rows in selections)
    held = devices.replicate(list(buckets))
    on_devices = jax.pmap(gather, devices.AXIS)
    return (on_devices(held[bucket], rows) for bucket, rows in selections)
