import importlib.util
import os
import sys

import pytest

from data_pipeline.errors import InputError
from data_pipeline.files import locks, paths


@pytest.mark.parametrize("scheme", ["ftp", "s3", "az", "hf"])
def test_an_address_that_is_no_path_is_refused(scheme):
    with pytest.raises(InputError, match="neither a local path"):
        paths.parse(f"{scheme}://localhost/pairs.tsv")


def test_a_bucket_asks_for_its_extra(monkeypatch):
    monkeypatch.setattr(paths, "is_remote", lambda _: True)
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="`gcs` extra"):
        paths.parse("run")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize("name", ["/gs/lab/run", "/s3/run", "/hf/run", "/az"])
def test_a_local_folder_that_is_named_like_a_scheme_stays_local(name):
    path = paths.parse(paths.parse(name) / "file")
    assert "://" not in os.fspath(path)
    assert os.path.realpath(path) == os.path.realpath(f"{name}/file")


def test_a_write_that_fails_leaves_the_old_content_and_nothing_else(tmp_path):
    paths.write_atomically(tmp_path / "file", "old")
    with pytest.raises(UnicodeError):
        paths.write_together({tmp_path / "file": "new", tmp_path / "other": "\udcff"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_a_copy_takes_whole_folders(tmp_path):
    paths.write_atomically(tmp_path / "source/[1]/file", "text")
    paths.copy_atomically(paths.parse(tmp_path / "source"), paths.parse(tmp_path / "new"))
    assert (tmp_path / "new/[1]/file").read_text() == "text"


def test_removing_a_link_keeps_what_it_leads_to(tmp_path):
    paths.write_atomically(tmp_path / "kept/file", "text")
    (tmp_path / "link").symlink_to(tmp_path / "kept")
    paths.remove(paths.parse(tmp_path / "link"))
    assert [path.name for path in tmp_path.rglob("*")] == ["kept", "file"]


def test_a_lock_refuses_a_second_holder_until_it_ends_and_leaves_no_empty_folder(tmp_path):
    folder = tmp_path / "runs/new"
    with locks.held(folder), pytest.raises(InputError, match="another job"), locks.held(folder):
        pass
    with locks.held(folder):
        assert folder.exists()
    assert not list(tmp_path.iterdir())
