import jax
import numpy as np
import pytest

from data_pipeline.batches.encoding import Instance, Vocabularies
from semtag_jax import config
from semtag_jax.training import tasks

TRAIN = [
    Instance(
        ("slow", "ferry", "x"), ("SLOW", "FERRY"), ("SLOW", "FERRY"), tags=("SLOW", None, None)
    ),
    Instance(("a", "ferry"), ("FERRY",), ("FERRY",), tags=(None, None)),
]


def losses(make_task, presets, steps=(0,), **keys):
    settings = config.complete(config.load(f"demo:smoke,{presets}", keys), 2, {})
    task, key = make_task(settings, Vocabularies.of(TRAIN), TRAIN, []), jax.random.key(0)
    params, loss = jax.jit(task.init)(key), jax.jit(task.loss)
    return [np.asarray(loss(params, task.buckets[0], key, step)) for step in steps]


def test_the_tagger_turns_from_soft_to_hard_em_after_soft_steps():
    first, last_soft, hard = losses(tasks.tagging, "st", (0, 4, 5), **{"tagger.soft_steps": "5"})
    assert first == pytest.approx(last_soft)
    assert hard != pytest.approx(last_soft)


def test_attention_supervision_costs_only_where_a_word_is_tagged():
    (plain,), (supervised,) = losses(tasks.parsing, "base"), losses(tasks.parsing, "as")
    assert supervised[0] > plain[0]
    assert supervised[1] == pytest.approx(plain[1])
