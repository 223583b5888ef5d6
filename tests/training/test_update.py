import os
import subprocess
import sys

import numpy as np
import pytest

from semtag_jax import config
from semtag_jax.training import update

# SGD, because Adam would hide a wrong scale. Six rows do not divide among four devices.
TWO_UPDATES = """
import sys, jax, jax.flatten_util, numpy, optax
from data_pipeline.encoding import Instance, Vocabularies
from semtag_jax import config
from semtag_jax.training import devices, loaders, loop, tasks, update

assert jax.device_count() == int(sys.argv[1])
off = {f"parser.{key}": "0" for key in ("dropout", "embedding_dropout", "word_dropout")}
settings = config.load("demo:smoke", {**off, "parser.batch_size": "6"})
train = [Instance(("a", str(i)), ("X",) * (1 + i % 4), tags=("X", None)) for i in range(9)]
task, optimizer = tasks.parsing(settings, Vocabularies.of(train), train, []), optax.sgd(0.1)
first = jax.device_get(jax.jit(lambda: update.initial_state(task.init, optimizer, 0))())
state, step = devices.replicate(first), update.make_update(task.loss, optimizer)
for batch in loaders.batches("resident", task.buckets, loop.batch_plan(task, settings), range(2)):
    state = step(state, batch)
change = jax.tree.map(numpy.subtract, devices.to_host(state.params), first.params)
numpy.save(sys.argv[2], jax.flatten_util.ravel_pytree(change)[0])
"""


def test_four_devices_give_the_same_update_as_one(tmp_path):
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", TWO_UPDATES, count, tmp_path / count],
            env={**os.environ, "JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": count},
        )
        for count in ("1", "4")
    ]
    assert [process.wait() for process in processes] == [0, 0]
    one, four = np.load(tmp_path / "1.npy"), np.load(tmp_path / "4.npy")
    assert np.abs(one).max() > 0.01
    np.testing.assert_allclose(four, one, atol=1e-6)


@pytest.mark.parametrize(("name", "last"), [("cosine", 0), ("inverse_sqrt", 0.5), ("constant", 1)])
def test_the_learning_rate_warms_up_and_then_follows_its_schedule(name, last):
    settings = config.base().parser
    settings.update(schedule=name, learning_rate=1.0, warmup_steps=10, steps=40)
    rates = [float(update.learning_rate(settings)(step)) for step in (0, 10, 40)]
    assert rates == pytest.approx([0.1, 1, last], abs=1e-6)
