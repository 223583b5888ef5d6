"""Sends updates to the devices: one at a time, or many in one program."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jaxtyping import Array, PyTree

from semtag_jax.config import Settings
from semtag_jax.training import compiling, devices, loaders, update
from semtag_jax.training.loaders import Feed
from semtag_jax.training.task import Task
from semtag_jax.training.update import State, Update

# Maps a replicated state and the steps that come next to the state after them.
Advance = Callable[[State, range], State]

# On a CPU, so few updates take less time than compiling them does.
_FEW_UPDATES = 500


def per_dispatch(settings: Settings) -> int:
    """Returns how many updates to send to the devices at once.

    On a CPU a dispatch costs nothing beside an update, and Ctrl-C would have to wait for all the
    updates in it.
    """
    if settings.data.loader != "resident":
        return 1
    return settings.device.updates_per_dispatch or (1 if jax.default_backend() == "cpu" else 50)


def updates(task: Task, settings: Settings, feed: Feed, steps: range) -> Advance:
    """Returns the function that is to go through `steps`, in order."""
    step = update.make_update(task.loss, task.optimizer, settings.device.precision)
    if (count := per_dispatch(settings)) > 1:
        return _many_at_once(step, feed, count)
    on_devices = jax.pmap(step, devices.AXIS, donate_argnums=0)
    if task.schedule.steps <= _FEW_UPDATES and (options := compiling.hasty(1)):
        on_devices = _compiled_with(options, on_devices)
    batches = feed.batches(settings.data.loader, steps)
    return lambda state, stretch: functools.reduce(
        on_devices, itertools.islice(batches, len(stretch)), state
    )


def _compiled_with(options: dict[str, Any], on_devices: Any) -> Update:
    """Compiles each shape with some options, which `pmap` itself does not take."""
    programs = {}

    def step(state: State, batch: dict[str, Array]) -> State:
        shapes = tuple(array.shape for array in batch.values())
        if shapes not in programs:
            programs[shapes] = on_devices.lower(state, batch).compile(options)
        return programs[shapes](state, batch)

    return step


def _many_at_once(step: Update, feed: Feed, count: int) -> Advance:
    """The devices hold the corpus and loop over the plan, with a branch for each bucket."""

    @functools.partial(jax.pmap, axis_name=devices.AXIS, donate_argnums=0)
    def run(state: State, held: PyTree, choices: Array, rows: Array, length: Array) -> State:
        buckets, weight = held

        def on(bucket: PyTree, state: State, rows: Array) -> State:
            return step(state, {**loaders.gather(bucket, rows), "weight": weight})

        branches = [functools.partial(on, bucket) for bucket in buckets]
        return jax.lax.fori_loop(
            0, length, lambda t, state: jax.lax.switch(choices[t], branches, state, rows[t]), state
        )

    held = devices.replicate(feed.buckets), feed.weight
    local = jax.local_device_count()

    def advance(state: State, stretch: range) -> State:
        for start in stretch[::count]:
            plan = list(map(feed.select, range(start, min(start + count, stretch.stop))))
            choices, rows = zip(*plan, *plan[-1:] * (count - len(plan)), strict=True)
            lengths = np.full(local, len(plan))
            state = run(state, held, np.tile(choices, (local, 1)), np.stack(rows, 1), lengths)
        return state

    return advance
