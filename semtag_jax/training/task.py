"""What the training loop needs to know of a model."""

import dataclasses
from collections.abc import Callable, Sequence

import optax
from jaxtyping import Array, PyTree

from data_pipeline.batches import Arrays, BatchPlan
from semtag_jax.config import Schedule
from semtag_jax.training.update import Loss


@dataclasses.dataclass(frozen=True)
class Task:
    """A model to train.

    Attributes:
        name: Its section of the config, and its name in the run folder.
        schedule: That section.
        buckets: The training examples.
        init: Draws parameters from a key.
        loss: The loss of each row of a batch. It closes over no data, so that seeds can share it.
        optimizer: Turns gradients into updates.
        score: How good parameters are on dev, from 0 to 1. Without it the last ones are kept.
        start: Parameters to start from, in place of those that `init` draws.
    """

    name: str
    schedule: Schedule
    buckets: Sequence[Arrays]
    init: Callable[[Array], PyTree]
    loss: Loss
    optimizer: optax.GradientTransformation
    score: Callable[[PyTree], float] | None
    start: PyTree = None

    def plan(self, seed: int) -> BatchPlan:
        sizes = tuple(len(bucket["words"]) for bucket in self.buckets)
        return BatchPlan(sizes, self.schedule.batch_size, seed)
