"""What training keeps of one model: its history, its best parameters and its checkpoints."""

import contextlib
import functools
import logging
import math
import time
from collections.abc import Iterator
from typing import Self

import jax
import numpy as np
from jaxtyping import PyTree
from tensorboardX import event_file_writer, summary
from tensorboardX.proto.event_pb2 import Event

from data_pipeline import InputError
from semtag_jax import heartbeat
from semtag_jax.config import Settings
from semtag_jax.runs.folder import RunFolder
from semtag_jax.training import compiling, hosts, packing, update
from semtag_jax.training.checkpoints import Checkpoints
from semtag_jax.training.task import Task

# In a bucket, a flush uploads the whole file, and an object takes one write a second.
_FLUSH_SECONDS = 30

logger = logging.getLogger(__name__)


class Journal:
    """Entering it takes up the last checkpoint, or starts afresh.

    Attributes:
        start: The state to go on from.
        best: The parameters that scored best on dev, or else the latest.
        history: "loss" and "dev", each a list of [step, value].
    """

    def __init__(self, task: Task, settings: Settings, folder: RunFolder) -> None:
        self.task, self.settings, self._folder = task, settings, folder
        self._checkpoints: Checkpoints | None = None
        self._events: event_file_writer.EventsWriter | None = None
        self._flush_at = time.monotonic() + _FLUSH_SECONDS

    def __enter__(self) -> Self:
        name = self.task.name
        with contextlib.ExitStack() as stack:
            if hosts.is_first():
                checkpoints = Checkpoints(
                    self._folder.checkpoints(name), self.settings.checkpoint.keep
                )
                self._checkpoints = stack.enter_context(checkpoints)
            arrays, history = self._restore_or_start()
            with self._logging():  # SummaryWriter's thread would die of an error, and block this.
                (folder := self._folder.events(name)).mkdir(parents=True, exist_ok=True)
                self._events = event_file_writer.EventsWriter(str(folder / "events"))
                stack.callback(self._logging()(self._events.close))
            self._close = stack.pop_all().close
        arrays = hosts.arrays_of_first(arrays)
        self.start, self.best = arrays["state"], arrays["best"]
        self.history: dict[str, list[list[float]]] = hosts.json_of_first(history)
        if self.start.step:
            logger.info("Resuming the %s after %d updates", name, self.start.step)
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    @contextlib.contextmanager
    def _logging(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # A bucket's errors have no common class.
            logger.warning("Training goes on without the rest of its TensorBoard log: %s", error)
            self._events = None

    def _restore_or_start(self) -> tuple[PyTree, PyTree]:
        task = self.task

        @functools.partial(jax.jit, compiler_options=compiling.hasty(0))
        def initial(seed: int, start: PyTree) -> update.State:
            init = task.init if start is None else lambda _: start
            return update.initial_state(init, task.optimizer, seed)

        shapes = initial.eval_shape(self.settings.seed, task.start)
        empty = jax.tree.map(lambda x: np.empty(x.shape, x.dtype), shapes)
        like = {"state": empty, "best": empty.params}
        if self._checkpoints and (latest := self._checkpoints.latest(packing.by_parameter(like))):
            arrays, history = latest
            return packing.packed_like(like, arrays), history
        state = jax.device_get(initial(self.settings.seed, task.start))
        return {"state": state, "best": state.params}, {"loss": [], "dev": []}

    def profile(self) -> contextlib.AbstractContextManager[None]:
        """Traces what the devices do, for TensorBoard or Perfetto."""
        return jax.profiler.trace(str(self._folder.events(self.task.name)))

    def check(self, step: int, loss: float) -> None:
        """Stops training once it has diverged."""
        if not math.isfinite(loss):
            name = self.task.name
            raise InputError(
                f"the {name}'s loss is {loss} at update {step}. Its last good checkpoint is kept. "
                f"Lower {name}.learning_rate, and use --overwrite or another --workdir."
            )

    def record(self, name: str, step: int, value: float) -> None:
        self.history[name].append([step, value])
        scalar = summary.scalar(f"{self.task.name}/{name}", value)
        if self._events:
            with self._logging():
                self._events.write_event(Event(wall_time=time.time(), step=step, summary=scalar))
                if time.monotonic() >= self._flush_at:
                    self._events.flush()
                    self._flush_at = time.monotonic() + _FLUSH_SECONDS

    @heartbeat.stage("scoring on dev")
    def evaluate(self, step: int, params: PyTree) -> None:
        if self.task.score:
            self.record("dev", step, self.task.score(params))
        if all(score <= self.history["dev"][-1][1] for _, score in self.history["dev"]):
            self.best = params

    @heartbeat.stage("saving a checkpoint")
    def save(self, step: int, state: update.State) -> None:
        # The loss lags the parameters by one update.
        self.check(step, sum(float(np.sum(leaf)) for leaf in jax.tree.leaves(state.params)))
        if self._checkpoints:
            arrays = {"state": packing.by_parameter(state), "best": self.best}
            self._checkpoints.save(step, arrays, self.history)

    def finish(self) -> PyTree:
        """Writes the history and the best parameters, and returns those."""
        self.best = hosts.arrays_of_first(self.best)  # Other hardware may have scored otherwise.
        self._folder.write_model(self.task.name, self.best, self.history)
        return self.best
