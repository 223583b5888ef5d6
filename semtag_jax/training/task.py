"""What the training loop needs to know of a model."""

import dataclasses
from collections.abc import Callable, Sequence

import flax.linen as nn
import optax
from jaxtyping import Array, PyTree
from ml_collections import ConfigDict

from data_pipeline.batches.buckets import Arrays, BatchPlan
from semtag_jax.training.update import Loss


@dataclasses.dataclass(frozen=True)
class Task:
    """A model to train.

    Attributes:
        name: Its section of the config, and its name in the run folder.
        model: The module.
        buckets: The training examples.
        init: Draws parameters from a key.
        loss: The loss of each row of a batch. It closes over no data, so that seeds can share it.
        optimizer: Turns gradients into updates.
        score: How good parameters are on dev, from 0 to 1. Without it the last ones are kept.
        start: Parameters to start from, in place of those that `init` draws.
    """

    name: str
    model: nn.Module
    buckets: Sequence[Arrays]
    init: Callable[[Array], PyTree]
    loss: Loss
    optimizer: optax.GradientTransformation
    score: Callable[[PyTree], float] | None
    start: PyTree = None

    def plan(self, config: ConfigDict) -> BatchPlan:
        sizes = tuple(len(bucket["words"]) for bucket in self.buckets)
        return BatchPlan(sizes, config[self.name].batch_size, config.seed)
