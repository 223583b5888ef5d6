import errno
import math
import os
import shutil
import signal
from unittest import mock

import numpy as np
import orbax.checkpoint as ocp
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tensorboardX import record_writer

from data_pipeline.errors import InputError
from semtag_jax.runs.folder import RunFolder
from semtag_jax.training import journal, loop
from tests.training.toy import run, signalling, train


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    path = tmp_path_factory.mktemp("unbroken")
    return path, train(path, lambda _: 1.0)


def history(path):
    return RunFolder(path).read("history/parser.json")


def saved(path):
    names = (step.name for step in (path / "checkpoints/parser").iterdir())
    return sorted(map(int, filter(str.isdigit, names)))


@pytest.fixture
def ctrl_c():
    """A job that a shell starts in the background inherits SIGINT as ignored."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


def test_ctrl_c_saves_at_once_and_the_run_resumes_exactly(tmp_path, unbroken, ctrl_c):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, signalling(signal.SIGINT, at=4), **{"checkpoint.every": "1000"})
    assert saved(tmp_path) == [50]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert_array_equal(train(tmp_path, lambda _: 1.0), unbroken[1])
    assert history(tmp_path) == history(unbroken[0])


def test_dev_picks_the_parameters_and_a_finished_run_keeps_them(tmp_path):
    scores, seen = iter([0.1, 0.9, 0.9, 0.2, 0.5, 0.3]), []

    def score(params):
        seen.append(params["w"])
        return next(scores)

    assert_array_equal(train(tmp_path, score), seen[2])
    assert_array_equal(train(tmp_path, score), seen[2])
    assert list((tmp_path / "tensorboard/parser").glob("events.*"))


def test_a_loss_that_is_not_finite_stops_the_run_before_it_is_saved(tmp_path):
    with pytest.raises(InputError, match=r"parser\.learning_rate"):
        train(tmp_path, scale=np.inf)
    assert saved(tmp_path) == []


def wrong_checksum(checkpoint):
    path = checkpoint / "progress/metadata"
    path.write_text(path.read_text().replace('"checksum": ', '"checksum": 1'))


@pytest.mark.parametrize("damage", [lambda path: shutil.rmtree(path / "arrays"), wrong_checksum])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(tmp_path, unbroken, damage, caplog):
    shutil.copytree(unbroken[0], tmp_path, dirs_exist_ok=True)
    damage(tmp_path / "checkpoints/parser/60")
    assert_array_equal(train(tmp_path, lambda _: 1.0), unbroken[1])
    assert "60 is damaged, so training goes on from update 56" in caplog.text
    assert saved(tmp_path) == [56, 60]


def test_a_full_disk_is_named_and_the_last_checkpoint_kept(tmp_path, unbroken, monkeypatch):
    def fill_the_disk(params):
        async def refuse(*_, **__):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(ocp.StandardCheckpointHandler, "async_save", refuse)
        return 1.0

    with pytest.raises(InputError, match=r"cannot save update 14 .*No space left"):
        train(tmp_path, fill_the_disk, **{"checkpoint.keep": "1"})
    assert saved(tmp_path) == [7]
    monkeypatch.undo()
    assert_array_equal(train(tmp_path, lambda _: 1.0), unbroken[1])


def test_many_updates_in_one_dispatch_change_nothing(tmp_path, unbroken):
    weights = train(tmp_path, lambda _: 1.0, **{"device.updates_per_dispatch": "4"})
    assert_allclose(weights, unbroken[1], rtol=1e-5)


@pytest.mark.parametrize("per_dispatch", ["1", "50"])
def test_seeds_side_by_side_end_as_they_would_alone(tmp_path, unbroken, per_dispatch):
    keys = {"device.updates_per_dispatch": per_dispatch, "checkpoint.every": "60"}
    other, same = loop.train([run(tmp_path / seed, seed=seed, **keys) for seed in ("1", "0")])
    assert_allclose(same["w"], unbroken[1], rtol=1e-5)
    assert not np.allclose(other["w"], unbroken[1], rtol=0.1)


def test_seeds_that_stopped_at_different_updates_both_finish(tmp_path, unbroken):
    shutil.copytree(unbroken[0], tmp_path / "ahead")
    shutil.rmtree(tmp_path / "ahead/checkpoints/parser/60")
    for params in loop.train([run(tmp_path / name, lambda _: 1.0) for name in ("ahead", "new")]):
        assert_array_equal(params["w"], unbroken[1])


def test_profiling_writes_a_trace(tmp_path):
    train(tmp_path, **{"device.profile": "true", "checkpoint.every": "60"})
    assert list(tmp_path.glob("tensorboard/parser/plugins/profile/*/*.xplane.pb"))


@pytest.mark.parametrize("fails", [False, True])
def test_tensorboard_is_seldom_flushed_and_cannot_end_training(
    tmp_path, monkeypatch, caplog, fails
):
    upload = mock.Mock(side_effect=RuntimeError("429 Too Many Requests") if fails else None)
    bucket = mock.Mock(["write", "flush", "close"], flush=upload)
    monkeypatch.setattr(record_writer, "open_file", lambda _: bucket)
    monkeypatch.setattr(journal, "_FLUSH_SECONDS", 0 if fails else math.inf)
    with journal.Journal(*run(tmp_path)) as kept:
        for step in range(8):
            kept.record("loss", step, 1.0)
        assert upload.call_count == fails
    assert (len(kept.history["loss"]), upload.call_count) == (8, fails + 1)
    assert ("429 Too Many Requests" in caplog.text) == fails
