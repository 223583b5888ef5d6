import errno
import os
import shutil
import sys

import numpy as np
import orbax.checkpoint as ocp
import pytest
from etils import epath

from data_pipeline import InputError
from data_pipeline.files import paths
from semtag_jax.training.checkpoints import Checkpoints

ARRAYS = {"w": np.arange(3.0)}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = paths.parse(tmp_path_factory.mktemp("checkpoints"))
    with Checkpoints(folder, keep=2) as checkpoints:
        for step in (1, 2):
            checkpoints.save(step, ARRAYS, {"step": step})
    return folder


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "checkpoints")


def latest(folder, like=ARRAYS):
    with Checkpoints(paths.parse(folder), keep=2) as checkpoints:
        return checkpoints.latest(like)


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize(
    "error",
    [
        ValueError("PERMISSION_DENIED: Failed to open: Permission denied [os_error_code='13']"),
        ValueError("UNAVAILABLE: Error reading: Connection reset [tensorstore_spec[1]='{}']"),
        OSError(errno.EIO, os.strerror(errno.EIO)),
        FileNotFoundError("Individual parameter subdirectory not found"),
    ],
)
def test_a_checkpoint_that_cannot_be_read_is_left_alone(folder, monkeypatch, error):
    with monkeypatch.context() as patch:
        patch.setattr(ocp.CheckpointManager, "restore", raising(error))
        if isinstance(error, FileNotFoundError):  # As Orbax says of a folder that it may not enter.
            patch.setattr(epath.Path, "read_bytes", raising(PermissionError("Permission denied")))
        with pytest.raises(InputError, match=r"cannot read .*2: [\w /]+\. Nothing in it"):
            latest(folder)
    assert latest(folder)[1] == {"step": 2}


def test_checkpoints_that_were_cut_short_are_named_in_plain_words(folder):
    for path in folder.glob("*/arrays/manifest.ocdbt"):
        path.write_bytes(path.read_bytes()[:20])
    with pytest.raises(InputError, match=r"2 is damaged[^{[]* to train this model anew\.$"):
        latest(folder)


def test_another_runs_checkpoint_is_not_resumed(folder):
    with pytest.raises(InputError, match="not this run's"):
        latest(folder, {"w": np.arange(4.0)})


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_local_folder_that_epath_takes_for_a_bucket_holds_checkpoints(tmp_path, monkeypatch):
    monkeypatch.setattr(epath.gpath, "_URI_SCHEMES", {tmp_path.parts[1]})  # As /gs is.
    monkeypatch.chdir(tmp_path)
    with Checkpoints(paths.parse("relative"), keep=1) as checkpoints:
        checkpoints.save(1, ARRAYS, {"step": 1})
    assert latest(tmp_path / "relative")[1] == {"step": 1}
