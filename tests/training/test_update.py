import os
import subprocess
import sys

import jax
import numpy as np
import pytest

from semtag_jax.config.settings import Schedule
from semtag_jax.training import devices, loaders, update
from tests.training import toy

# SGD, because Adam would hide a wrong scale. Six rows do not divide among four devices.
TWO_UPDATES = """
import gc; gc.disable()  # Importing and tracing make many objects, and the process is short.
import dataclasses, sys, jax, jax.flatten_util, numpy, optax
from data_pipeline.batches import Instance, Preprocessor
from data_pipeline.formalisms import Tokens
from semtag_jax.families.family import TrainingData
from semtag_jax.families.seq2seq import family as seq2seq
from semtag_jax.training import devices, dispatch, loaders, update
from tests.settings import frozen

assert jax.device_count() == int(sys.argv[1])
off = {f"parser.{key}": "0" for key in ("dropout", "embedding_dropout", "word_dropout")}
settings = frozen("demo:smoke", {**off, "parser.batch_size": "6", "data.loader": "resident"})
train = [Instance(("a", str(i)), ("X",) * (1 + i % 4), tags=("X", None)) for i in range(9)]
family = seq2seq.Seq2SeqFamily.fit(settings, train, Preprocessor(Tokens()))
task = family.parser_task(TrainingData(train))
task = dataclasses.replace(task, optimizer=optax.sgd(0.1))
first = jax.jit(lambda: update.initial_state(task.init, task.optimizer, 0))()
first = jax.tree.map(lambda x: numpy.asarray(x)[None], first)
feed = loaders.Feed([task.buckets], [task.plan(settings.seed)])
advance = dispatch.updates(task, settings, feed, range(2))
state = advance(devices.replicate(first), range(2))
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


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_bfloat16_applies_to_the_products_and_the_state_stays_float32(precision):
    task, settings, _ = toy.run("unused")
    (batch,) = loaders.Feed([task.buckets], [task.plan(settings.seed)]).batches("resident", [0])
    first = update.initial_state(task.init, task.optimizer, 0)
    state = devices.replicate(jax.tree.map(lambda x: np.asarray(x)[None], first))
    step = jax.pmap(update.make_update(task.loss, task.optimizer, precision), devices.AXIS)
    # A CPU may keep more digits than it is asked to, so the program is read, not its result.
    products = [line for line in step.lower(state, batch).as_text().splitlines() if "dot_" in line]
    assert {"bf16" in line for line in products} == {precision == "bfloat16"}
    after = step(state, batch)
    assert after.loss.dtype == after.params["w"].dtype == np.float32


@pytest.mark.parametrize(("name", "last"), [("cosine", 0), ("inverse_sqrt", 0.5), ("constant", 1)])
def test_the_learning_rate_warms_up_and_then_follows_its_schedule(name, last):
    settings = Schedule(schedule=name, learning_rate=1.0, warmup_steps=10, steps=40)
    rates = [float(update.learning_rate(settings)(step)) for step in (0, 10, 40)]
    assert rates == pytest.approx([0.1, 1, last], abs=1e-6)
