import jax
import numpy as np
import pytest

from data_pipeline.errors import InputError
from semtag_jax import config
from semtag_jax.run_folder import RunFolder
from semtag_jax.training import loop


def train(path, score, loss_scale=1.0, **keys):
    """Fits a number to noisy targets, which takes both the batch plan and the dropout keys."""

    def loss(params, batch, key, step):
        return loss_scale * (params["w"] - batch["words"][:, 0] + jax.random.normal(key)) ** 2

    buckets = [{"words": np.arange(50, dtype=np.int32)[:, None]}]
    task = loop.Task(
        "parser", None, buckets, lambda key: {"w": jax.random.normal(key)}, loss, score
    )
    overrides = {"parser.steps": "60", "checkpoint.every": "7", "data.loader": "resident", **keys}
    return loop.train(task, config.load("demo:smoke", overrides), RunFolder(path))["w"]


def test_a_broken_run_resumes_exactly(tmp_path):
    seen = []

    def interrupting(params):
        seen.append(params)
        if len(seen) == 4:
            raise KeyboardInterrupt
        return 1.0

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "broken", interrupting)
    assert train(tmp_path / "broken", interrupting) == train(tmp_path / "whole", lambda _: 1.0)
    assert len(seen) == 7  # It went on from update 35, not from the start.
    broken, whole = (
        RunFolder(tmp_path / n).read("history/parser.json") for n in ("broken", "whole")
    )
    assert broken == whole


def test_dev_picks_the_parameters_and_a_finished_run_keeps_them(tmp_path):
    scores, seen = iter([0.1, 0.9, 0.9, 0.2, 0.5, 0.3]), []

    def score(params):
        seen.append(params["w"])
        return next(scores)

    assert train(tmp_path, score) == seen[2]
    assert train(tmp_path, score) == seen[2]
    assert list((tmp_path / "tensorboard/parser").glob("events.*"))


def test_a_loss_that_is_not_finite_stops_the_run_before_it_is_saved(tmp_path):
    with pytest.raises(InputError, match=r"parser\.learning_rate"):
        train(tmp_path, None, loss_scale=np.inf)
    assert not list((tmp_path / "checkpoints/parser").iterdir())
