import jax
import numpy as np
import pytest

from data_pipeline.batches import Instance, Preprocessor
from data_pipeline.formalisms import Tokens
from semtag_jax.families.family import TrainingData
from semtag_jax.families.seq2seq.family import Seq2SeqFamily
from tests.settings import completed

TRAIN = [
    Instance(
        ("slow", "ferry", "x"), ("SLOW", "FERRY"), ("SLOW", "FERRY"), tags=("SLOW", None, None)
    ),
    Instance(("a", "ferry"), ("FERRY",), ("FERRY",), tags=(None, None)),
]


def parsing(family, train, dev):
    return family.parser_task(TrainingData(train, dev))


def losses(make_task, presets, steps=(0,), **keys):
    family = Seq2SeqFamily.fit(
        completed(f"demo:smoke,{presets}", keys), TRAIN, Preprocessor(Tokens())
    )
    task, key = make_task(family, TRAIN, []), jax.random.key(0)
    params, loss = jax.jit(task.init)(key), jax.jit(task.loss)
    return [np.asarray(loss(params, task.buckets[0], key, step)) for step in steps]


def test_the_tagger_turns_from_soft_to_hard_em_after_soft_steps():
    first, last_soft, hard = losses(
        Seq2SeqFamily.tagger_task, "st", (0, 4, 5), **{"tagger.soft_steps": "5"}
    )
    assert first == pytest.approx(last_soft)
    assert hard != pytest.approx(last_soft)


def test_attention_supervision_costs_only_where_a_word_is_tagged():
    (plain,), (supervised,) = losses(parsing, "base"), losses(parsing, "as")
    assert supervised[0] > plain[0]
    assert supervised[1] == pytest.approx(plain[1])
