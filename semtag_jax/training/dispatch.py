"""Sends updates to the devices: one at a time, or many in one program."""

import concurrent.futures
import functools
import itertools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jaxtyping import Array, PyTree

from semtag_jax.config import Settings
from semtag_jax.training import devices, loaders, update
from semtag_jax.training.loaders import Feed
from semtag_jax.training.task import Task
from semtag_jax.training.update import State, Update

# Maps a replicated state and the steps that come next to the state after them.
Advance = Callable[[State, range], State]


def per_dispatch(settings: Settings) -> int:
    """On a CPU a dispatch costs nothing beside an update, and Ctrl-C would wait for all of it."""
    if settings.data.loader != "resident":
        return 1
    return settings.device.updates_per_dispatch or (1 if jax.default_backend() == "cpu" else 50)


def updates(task: Task, settings: Settings, feed: Feed, steps: range) -> Advance:
    """Returns the function that is to go through `steps`, in order."""
    step = update.make_update(task.loss, task.optimizer, settings.device.precision)
    if (count := per_dispatch(settings)) > 1:
        return _many_at_once(step, feed, count)
    on_devices = jax.pmap(step, devices.AXIS, donate_argnums=0)
    batches = feed.batches(settings.data.loader, steps)

    def advance(state: State, stretch: range) -> State:
        if stretch.start == steps.start and jax.device_count() == 1:
            _compile_together(on_devices, state, feed)
        return functools.reduce(on_devices, itertools.islice(batches, len(stretch)), state)

    return advance


def _compile_together(on_devices: Any, state: State, feed: Feed) -> None:
    """XLA compiles a program mostly on one core, so each bucket's gets a thread."""
    rows = np.zeros(feed.weight.shape, np.int32)
    batches = (loaders.gather(bucket, rows) | {"weight": feed.weight} for bucket in feed.buckets)
    with concurrent.futures.ThreadPoolExecutor() as pool:
        jobs = [pool.submit(on_devices.lower(state, batch).compile) for batch in batches]
    for job in jobs:
        job.result()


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
