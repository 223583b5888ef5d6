"""A task that compiles at once. As a script, it trains in one of several processes."""

import os
import signal
import sys

import jax
import numpy as np

from semtag_jax.runs.folder import RunFolder
from semtag_jax.training import hosts, loop, update
from semtag_jax.training.task import Task
from tests.settings import frozen


def run(path, score=None, *, noise=1.0, scale=1.0, **keys):
    """Fits a line to noisy targets, which takes both the batch plan and the dropout keys."""

    def loss(params, batch, key, step):
        guess = (batch["words"] / 7) @ params["w"][: batch["words"].shape[1]]
        return scale * (guess[:, 0] - 1 + noise * jax.random.normal(key)) ** 2

    usual = {"parser.steps": "60", "checkpoint.every": "7", "parser.batch_size": "5"}
    settings = frozen("demo:smoke", {**usual, "data.loader": "resident", **keys})
    buckets = [{"words": np.arange(12 * n, dtype=np.int32).reshape(-1, n)} for n in (2, 3)]
    optimizer = update.make_optimizer(settings.parser)

    def init(key):
        return {"w": jax.random.normal(key, (3, 2))}

    return (
        Task("parser", settings.parser, buckets, init, loss, optimizer, score),
        settings,
        RunFolder(path),
    )


def train(*arguments, **keys):
    return loop.train([run(*arguments, **keys)])[0]["w"]


def signalling(number, at):
    """Returns a dev score that sends this process a signal the `at`-th time that it is asked."""
    calls = []

    def score(params):
        calls.append(params)
        if len(calls) == at:
            os.kill(os.getpid(), number)
        return 1.0

    return score


if __name__ == "__main__":
    workdir, coordinator, process_id, name, every = sys.argv[1:]
    score = signalling(signal.Signals[name], at=2) if name else lambda _: 1.0
    with hosts.connected(coordinator, 2, int(process_id)), hosts.workdir(workdir) as folder:
        train(folder, score, noise=0.0, **{"checkpoint.every": every})
