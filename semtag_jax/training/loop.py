"""The training loop. It knows no model: a `Task` brings the data, the loss and the dev score."""

import collections
import contextlib
import logging
import operator
from collections.abc import Iterator, Sequence

import jax
import numpy as np
from jaxtyping import PyTree

from semtag_jax import heartbeat
from semtag_jax.config import Settings
from semtag_jax.runs.folder import RunFolder
from semtag_jax.training import devices, dispatch, hosts, preemption
from semtag_jax.training.journal import Journal
from semtag_jax.training.loaders import Feed
from semtag_jax.training.progress import Progress
from semtag_jax.training.task import Task

_LOG_EVERY = 50
# The host waits for the devices, and can stop, at least this often, or after every dispatch.
_STRETCH = 10
_PROFILED_UPDATE = 150

logger = logging.getLogger(__name__)


def train(runs: Sequence[tuple[Task, Settings, RunFolder]]) -> list[PyTree]:
    """Trains each task, from its last checkpoint if any, and returns its best parameters on dev.

    The runs may differ only in their seed and in their data. Those that are at the same update,
    with data of the same shape, are trained side by side.
    """
    with heartbeat.stage(f"training the {runs[0][0].name}"), contextlib.ExitStack() as stack:
        journals = [stack.enter_context(Journal(*run)) for run in runs]
        groups = collections.defaultdict(list)
        for journal in journals:
            groups[int(journal.start.step), _shapes(journal.task)].append(journal)
        for (step, _), group in groups.items():
            if steps := range(step, group[0].task.schedule.steps):
                _train(group, steps)
        return [journal.finish() for journal in journals]


def _train(journals: Sequence[Journal], steps: range) -> None:
    first = journals[0]
    task, settings = first.task, first.settings
    feed = Feed(
        [j.task.buckets for j in journals], [j.task.plan(j.settings.seed) for j in journals]
    )
    advance = dispatch.updates(task, settings, feed, steps)
    state = devices.replicate(jax.tree.map(lambda *x: np.stack(x), *(j.start for j in journals)))
    longest = max(_STRETCH, dispatch.per_dispatch(settings))
    periods = max(_LOG_EVERY, longest), task.schedule.eval_every, settings.checkpoint.every
    # Any of these would make the processes wait for each other in different places.
    paces = {
        "checkpoint.every": periods[2],
        "updates per dispatch": dispatch.per_dispatch(settings),
    }
    hosts.check_same({**paces, "the data": _shapes(task)})
    profiled = min(steps.start + _PROFILED_UPDATE, steps[-1]) if settings.device.profile else -1

    with preemption.deferred() as should_stop, Progress(task.name, steps) as progress:
        for stretch in _stretches(steps, (*periods, longest)):
            doing = "compiling" if stretch.start == steps.start else "training"
            profile = first.profile() if profiled in stretch else contextlib.nullcontext()
            with heartbeat.stage(f"{doing} the {task.name}"), profile:
                state = advance(state, stretch)
                losses = devices.to_host(state.loss).tolist()
            step, stop = stretch.stop, should_stop()
            log, evaluate, save = (step % every == 0 or step == steps.stop for every in periods)
            held = devices.to_host(state) if evaluate or save or stop else None
            for member, (journal, loss) in enumerate(zip(journals, losses, strict=True)):
                member_state = jax.tree.map(operator.itemgetter(member), held)
                journal.check(step, loss)
                if log:
                    journal.record("loss", step, loss)
                if evaluate:
                    journal.evaluate(step, member_state.params)
                if save or stop:
                    journal.save(step, member_state)
            progress.show(step, {k: v[-1][1] for k, v in first.history.items() if v})
            hosts.wait()
            if stop:
                logger.warning("Saved the %s after %d updates", task.name, step)
                break


def _shapes(task: Task) -> str:
    return str(jax.tree.map(np.shape, task.buckets))


def _stretches(steps: range, periods: Sequence[int]) -> Iterator[range]:
    """Cuts `steps` at the multiples of every period."""
    start = steps.start
    while start < steps.stop:
        stop = min(steps.stop, *(start - start % period + period for period in periods))
        yield range(start, stop)
        start = stop
