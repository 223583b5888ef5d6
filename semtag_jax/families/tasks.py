"""Makes the `Task` that the training loop takes, from a family's model, rows and loss."""

import dataclasses
from collections.abc import Callable, Sequence

import flax.linen as nn
import optax
from jaxtyping import Array, PyTree

from data_pipeline.batches import Arrays, make_buckets, stack
from semtag_jax.config import Settings
from semtag_jax.families.pretrained import PretrainedInput
from semtag_jax.training import Task, update


def make(
    settings: Settings,
    stage: str,
    model: nn.Module,
    rows: Sequence[Arrays],
    loss: update.Loss,
    score: Callable[[PyTree], float] | None = None,
    *,
    start: PyTree = None,
    constants: Arrays | None = None,
) -> Task:
    """Returns the task of training a model on some rows.

    Args:
        settings: The run's.
        stage: The section of the settings that has the schedule.
        model: Its `init` takes one batch.
        rows: The arrays of each training pair.
        loss: Gives the loss of each row of a batch.
        score: Says how good some parameters are on dev. Without it, the last ones are kept.
        start: Parameters to go on from.
        constants: What `model.init` reads besides a batch, such as word vectors.
    """
    schedule, batch = getattr(settings, stage), stack(rows[:1]) | (constants or {})
    lengths = [field for field in ("words", "header", "target") if field in batch]
    buckets = make_buckets(rows, lengths, schedule.buckets)

    def init(key: Array) -> PyTree:
        return model.init(key, batch)

    return Task(stage, schedule, buckets, init, loss, update.make_optimizer(schedule), score, start)


def tuning(task: Task, pretrained: PretrainedInput, settings: Settings) -> Task:
    """Lets the stage "finetune" also train a pretrained encoder's top layers, more slowly."""
    if not (layers := pretrained.tuned_layers(task.name)):
        return task
    params, rates = task.start["params"], settings.finetune
    slower = optax.scale(rates.pretrained_learning_rate / rates.learning_rate)
    mask = {"params": dict.fromkeys(params, False) | {"pretrained": True}}
    top = {f"layers_{number}": layer for number, layer in enumerate(layers)}
    return dataclasses.replace(
        task,
        start={"params": {**params, "pretrained": top}},
        optimizer=optax.chain(task.optimizer, optax.masked(slower, mask)),
    )
