"""Buckets of few shapes, and the plan that says which rows form batch t."""

import bisect
import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence

import numpy as np

# One example, or a batch of them, as arrays. Padding is 0 in every field.
Arrays = dict[str, np.ndarray]

_MAX_CANDIDATE_SHAPES = 1000


def stack(rows: Sequence[Arrays], widths: Mapping[str, int] | None = None, size: int = 0) -> Arrays:
    """Stacks examples, padding each field to its largest shape or to its entry in `widths`.

    Rows of padding follow, if there are fewer examples than `size`.
    """
    batch = {}
    for field, first in rows[0].items():
        arrays = [row[field] for row in rows]
        shape = list(map(max, zip(*(array.shape for array in arrays), strict=True)))
        if widths and field in widths:
            shape[0] = widths[field]
        batch[field] = np.zeros((max(len(rows), size), *shape), first.dtype)
        for padded, array in zip(batch[field], arrays, strict=False):
            padded[tuple(map(slice, array.shape))] = array
    return batch


def make_buckets(rows: Sequence[Arrays], fields: Sequence[str], count: int) -> list[Arrays]:
    """Stacks the examples in at most `count` buckets that waste little padding in `fields`."""
    lengths = np.array([[len(row[field]) for field in fields] for row in rows])
    assignment = _assign(lengths, count)
    return [
        stack([rows[row] for row in np.flatnonzero(assignment == bucket).tolist()])
        for bucket in np.unique(assignment)
    ]


def _assign(lengths: np.ndarray, count: int) -> np.ndarray:
    """Chooses `count` shapes by local search, and gives each row the smallest that holds it."""
    grid = 1
    while len(np.unique(-(-lengths // grid), axis=0)) > _MAX_CANDIDATE_SHAPES:
        grid *= 2
    sizes, size_of_row, frequency = np.unique(
        -(-lengths // grid), axis=0, return_inverse=True, return_counts=True
    )
    shapes = np.vstack([sizes.max(axis=0), sizes])
    holds = (shapes[:, None] >= sizes).all(axis=-1)
    cost = np.where(holds, shapes.sum(axis=-1, keepdims=True), np.inf)  # [shapes, sizes]
    chosen = [0] * count  # The first stays the shape that holds everything.
    for slot in list(range(1, count)) * 4:
        others = cost[chosen[:slot] + chosen[slot + 1 :]].min(axis=0)
        chosen[slot] = int(np.argmin(np.minimum(cost, others) @ frequency))
    return cost[chosen].argmin(axis=0)[size_of_row]


@dataclasses.dataclass(frozen=True)
class BatchPlan:
    """Which rows form batch t: a pure function of (seed, t), so a run can resume anywhere.

    Each bucket is read as an endless stream of shuffles of its rows. An epoch takes from each
    stream the full batches that one more pass completes, and shuffles those batches. So every
    batch is full and every example is seen equally often. The order of buckets is the same for
    every seed, so that seeds can be trained side by side.
    """

    bucket_sizes: tuple[int, ...]
    batch_size: int
    seed: int

    def __call__(self, step: int) -> tuple[int, np.ndarray]:
        """Returns the bucket of batch `step`, and its rows in that bucket."""
        epochs = range((step + 1) * self.batch_size + 1)
        epoch = bisect.bisect_right(epochs, step, key=lambda e: sum(self._batches_before(e))) - 1
        before, after = self._batches_before(epoch), self._batches_before(epoch + 1)
        turn = _shuffle(sum(after) - sum(before), epoch)[step - sum(before)]
        bucket = 0
        while turn >= after[bucket] - before[bucket]:
            turn -= after[bucket] - before[bucket]
            bucket += 1
        size = self.bucket_sizes[bucket]
        start = int(before[bucket] + turn) * self.batch_size
        rows = [
            _shuffle(size, self.seed, bucket, position // size)[position % size]
            for position in range(start, start + self.batch_size)
        ]
        return bucket, np.array(rows, np.int32)

    def _batches_before(self, epoch: int) -> list[int]:
        return [epoch * size // self.batch_size for size in self.bucket_sizes]


@functools.lru_cache(maxsize=256)
def _shuffle(size: int, *seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(size)


def unpadded_batches(lengths: Sequence[int], size_for: Callable[[int], int]) -> list[list[int]]:
    """Groups the places of rows that have one length, so that none needs padding.

    `size_for` gives the most rows in a batch, from their length.

    >>> unpadded_batches([3, 5, 3, 3], lambda length: 2)
    [[0, 2], [3], [1]]
    """
    by_length: dict[int, list[int]] = {}
    for index, length in enumerate(lengths):
        by_length.setdefault(length, []).append(index)
    batches = []
    for length, indices in by_length.items():
        size = size_for(length)
        batches += [indices[start : start + size] for start in range(0, len(indices), size)]
    return batches
