"""The training loop. It knows no model: a `Task` brings the data, the loss and the dev score."""

import dataclasses
import functools
import logging
import math
import sys
from collections.abc import Callable, Sequence

import flax.linen as nn
import jax
import tensorboardX
import tqdm
from jaxtyping import Array, PyTree
from ml_collections import ConfigDict

from data_pipeline.batching import Arrays, BatchPlan
from data_pipeline.errors import InputError
from semtag_jax.run_folder import RunFolder
from semtag_jax.training import devices, loaders, update
from semtag_jax.training.checkpoints import Checkpoints

_LOG_EVERY = 50

logger = logging.getLogger(__name__)

# "loss" and "dev", each a list of [step, value].
History = dict[str, list[list[float]]]


@dataclasses.dataclass(frozen=True)
class Task:
    """A model to train.

    Attributes:
        name: Its section of the config, and its name in the run folder.
        model: The module.
        buckets: The training examples.
        init: Draws parameters from a key.
        loss: The loss of each row of a batch.
        score: How good parameters are on dev, from 0 to 1. Without it the last ones are kept.
    """

    name: str
    model: nn.Module
    buckets: Sequence[Arrays]
    init: Callable[[Array], PyTree]
    loss: update.Loss
    score: Callable[[PyTree], float] | None


def batch_plan(task: Task, config: ConfigDict) -> BatchPlan:
    sizes = tuple(len(bucket["words"]) for bucket in task.buckets)
    return BatchPlan(sizes, config[task.name].batch_size, config.seed)


def train(task: Task, config: ConfigDict, folder: RunFolder) -> PyTree:
    """Trains, from the last checkpoint if there is one, and returns the best parameters on dev."""
    settings = config[task.name]
    optimizer = update.make_optimizer(settings)
    step_once = update.make_update(task.loss, optimizer)
    initial = jax.jit(functools.partial(update.initial_state, task.init, optimizer))
    with (
        Checkpoints(folder.checkpoints(task.name), config.checkpoint.keep) as checkpoints,
        tensorboardX.SummaryWriter(str(folder.events(task.name))) as events,
    ):
        state, best, history = _restore_or_start(checkpoints, initial, config.seed)
        steps = range(int(state.step), settings.steps)
        if steps.start:
            logger.info("Resuming the %s after %d updates", task.name, steps.start)
        batches = loaders.batches(config.data.loader, task.buckets, batch_plan(task, config), steps)
        state = devices.replicate(state)

        def record(name: str, step: int, value: float) -> None:
            history[name].append([step, value])
            events.add_scalar(f"{task.name}/{name}", value, step)
            bar.set_postfix({k: f"{v[-1][1]:.3f}" for k, v in history.items() if v}, refresh=False)

        with _progress_bar(task.name, steps) as bar:
            for step, batch in enumerate(batches, steps.start + 1):
                state = step_once(state, batch)
                bar.update()
                log, evaluate, save = (
                    step % every == 0 or step == settings.steps
                    for every in (_LOG_EVERY, settings.eval_every, config.checkpoint.every)
                )
                if log or evaluate or save:
                    loss = _finite(float(devices.to_host(state.loss)), task.name, step)
                if log:
                    record("loss", step, loss)
                if evaluate:
                    params = devices.to_host(state.params)
                    if task.score:
                        record("dev", step, task.score(params))
                    if all(score <= history["dev"][-1][1] for _, score in history["dev"]):
                        best = params
                if save:
                    checkpoints.save(step, {"state": devices.to_host(state), "best": best}, history)
    folder.write(f"history/{task.name}.json", history)
    folder.write(f"weights/{task.name}.msgpack", best)
    return best


def _restore_or_start(
    checkpoints: Checkpoints, initial: PyTree, seed: int
) -> tuple[update.State, PyTree, History]:
    shapes = initial.eval_shape(seed)
    if latest := checkpoints.latest({"state": shapes, "best": shapes.params}):
        arrays, history = latest
        return arrays["state"], arrays["best"], history
    state = jax.device_get(initial(seed))
    return state, state.params, {"loss": [], "dev": []}


def _progress_bar(name: str, steps: range) -> tqdm.tqdm:
    terminal = sys.stderr.isatty()
    return tqdm.tqdm(
        desc=name,
        initial=steps.start,
        total=steps.stop,
        unit="update",
        miniters=1,
        smoothing=0.05 if terminal else 0.7,
        mininterval=0.2 if terminal else 15,
        disable=not steps,
    )


def _finite(loss: float, name: str, step: int) -> float:
    if not math.isfinite(loss):
        raise InputError(
            f"the {name}'s loss is {loss} at update {step}: lower {name}.learning_rate"
        )
    return loss
