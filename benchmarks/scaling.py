"""Measures preparation, memory and the time of an update on 50,000 and 500,000 synthetic pairs.

python benchmarks/scaling.py [--sizes SMALL LARGE] [--record=FILE]

Each size is prepared in a process of its own, with the `demo` config's models: all that a run does
before the parser's first update, except for training the tagger. Then the two processes take turns
to train the parser, so that a drift in the machine's speed affects both alike.
"""

import multiprocessing
import pathlib
import statistics
import sys
import tempfile
import time
from multiprocessing.connection import Connection

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

import jax
import numpy as np

from benchmarks import recording
from semtag_jax import config, runtime
from semtag_jax.runs import records
from semtag_jax.runs.start import RunRequest, begin
from semtag_jax.training import devices, dispatch, loaders, update

UPDATES, ROUNDS = 50, 21


def worker(size: int, pipe: Connection) -> None:
    """Sends the figures of preparation, and then the seconds per update each time it is asked."""
    runtime.keep_freed_memory()
    settings = config.load("demo", {"data.demo_size": str(size), "data.loader": "resident"})
    started, idle_gb = time.perf_counter(), records.peak_memory_gb()
    with (
        tempfile.TemporaryDirectory() as folder,
        begin(RunRequest(config.freeze(settings), folder)) as run,
    ):
        task = run.tagger_task()
        task = run.with_tagger(jax.jit(task.init)(jax.random.key(0))).parser_task()
        feed = loaders.Feed([task.buckets], [task.plan(run.settings.seed)])
        advance = dispatch.updates(task, run.settings, feed, range(UPDATES * (ROUNDS + 1)))
        figures = {"preparation_s": time.perf_counter() - started}
        first = jax.jit(lambda: update.initial_state(task.init, task.optimizer, 0))()
        state = devices.replicate(jax.tree.map(lambda x: np.asarray(x)[None], first))
        state = jax.block_until_ready(advance(state, range(UPDATES)))
        pipe.send({**figures, "peak_gb": records.peak_memory_gb(), "idle_gb": idle_gb})
        while steps := pipe.recv():
            started = time.perf_counter()
            state = jax.block_until_ready(advance(state, steps))
            pipe.send((time.perf_counter() - started) / len(steps))


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--sizes", type=int, nargs=2, default=(50_000, 500_000))
    options = arguments.parse_args()
    context, pipes, figures = multiprocessing.get_context("spawn"), {}, {}
    for size in options.sizes:
        pipes[size], far_end = context.Pipe()
        context.Process(target=worker, args=(size, far_end), daemon=True).start()
        far_end.close()
        figures[size] = pipes[size].recv()
    times: dict[int, list[float]] = {size: [] for size in pipes}
    for turn in range(1, ROUNDS + 1):
        for size, pipe in pipes.items():
            pipe.send(range(turn * UPDATES, (turn + 1) * UPDATES))
            times[size].append(pipe.recv())
    for size, pipe in pipes.items():
        pipe.send(None)
        figures[size]["update_ms"] = 1e3 * statistics.median(times[size])
    small, large = figures.values()
    ratios = {key: large[key] / small[key] for key in ("preparation_s", "peak_gb", "update_ms")}
    recording.finish(options, {"sizes": figures, "ratios": ratios}, {})
    for process in multiprocessing.active_children():
        process.join()


if __name__ == "__main__":
    main()
