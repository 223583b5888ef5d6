"""Turns a batch plan into batches that are ready for pmap. Both loaders give the same ones."""

from collections.abc import Iterable, Iterator, Sequence

import jax
import numpy as np

from data_pipeline import tfdata
from data_pipeline.batching import Arrays, BatchPlan
from semtag_jax.training import devices


def batches(
    loader: str, buckets: Sequence[Arrays], plan: BatchPlan, steps: Iterable[int]
) -> Iterator[Arrays]:
    """Yields the batch of each step as [devices, rows, ...], with a "weight" for each row.

    Rows of weight 0 fill a batch up to a multiple of the number of devices.
    """
    weight = _shard(np.ones(plan.batch_size, np.float32))
    selections = ((bucket, _shard(rows)) for bucket, rows in map(plan, steps))
    gather = {"tfdata": tfdata.batches, "resident": _resident}[loader]
    for batch in gather(buckets, selections):
        yield {**batch, "weight": weight}


def _shard(rows: np.ndarray) -> np.ndarray:
    count = jax.local_device_count()
    return np.pad(rows, (0, -len(rows) % count)).reshape(count, -1)


def _gather(bucket: Arrays, rows: np.ndarray) -> Arrays:
    return {field: values[rows] for field, values in bucket.items()}


def _resident(
    buckets: Sequence[Arrays], selections: Iterator[tuple[int, np.ndarray]]
) -> Iterator[Arrays]:
    """Holds the corpus on every device, and sends only row numbers."""
    held = devices.replicate(list(buckets))
    gather = jax.pmap(_gather, devices.AXIS)
    return (gather(held[bucket], rows) for bucket, rows in selections)
