import pytest

from data_pipeline.errors import InputError
from data_pipeline.files import locks, paths


def test_an_address_that_is_no_path_is_refused():
    with pytest.raises(InputError, match="neither a local path"):
        paths.parse("ftp://localhost/pairs.tsv")


def test_a_write_that_fails_leaves_the_old_content_and_nothing_else(tmp_path):
    paths.write_atomically(tmp_path / "file", "old")
    with pytest.raises(UnicodeError):
        paths.write_atomically(tmp_path / "file", "\udcff")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_a_copy_takes_whole_folders(tmp_path):
    paths.write_atomically(tmp_path / "source/[1]/file", "text")
    paths.copy_atomically(paths.parse(tmp_path / "source").iterdir(), paths.parse(tmp_path / "new"))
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
