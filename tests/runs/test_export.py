import errno
import os
import shutil

import pytest

from data_pipeline import InputError
from semtag_jax.runs.export import export, export_parser

PARSER_FILES = {
    *(
        "config.json",
        "preprocessor.json",
        "vocabularies.json",
        "decoding.json",
    ),
    *("requirements.txt", "requirements-serve.txt"),
    *("weights/tagger.msgpack", "weights/parser.msgpack"),
}


def test_a_full_disk_leaves_no_file_and_a_retry_works(version_1_run, tmp_path, monkeypatch):
    room = [None] * 4

    def fsync(_):
        if not room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        room.pop()

    with monkeypatch.context() as patch, pytest.raises(InputError, match="Make room"):
        patch.setattr(os, "fsync", fsync)
        export(version_1_run, tmp_path)
    assert not list(tmp_path.iterdir())
    assert len(export(version_1_run, tmp_path)) == 9


def test_an_export_that_was_killed_is_finished_unless_a_file_is_anothers(version_1_run, tmp_path):
    first, second, *_ = export(version_1_run, tmp_path)
    first.unlink()
    assert first in export(version_1_run, tmp_path)
    first.unlink()
    second.write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        export(version_1_run, tmp_path)
    assert (first.exists(), second.read_text()) == (False, "mine")


def test_a_users_file_is_not_taken_for_a_side(version_1_run, tmp_path):
    workdir = shutil.copytree(version_1_run, tmp_path / "run")
    (workdir / "tagged/mine.jsonl").write_text("mine")
    assert len(export(workdir, tmp_path / "out")) == 9


def test_an_exported_parser_predicts_alone_and_holds_no_pairs(demo_run, semtag, tmp_path):
    status, out, _ = semtag("export", f"--workdir={demo_run}", "--output=out", "--format=parser")
    assert (status, {name.removeprefix("out/") for name in out.split()}) == (0, PARSER_FILES)
    asked = "predict", "--json", "flights from Oslo to Lima"
    assert semtag(*asked, "--workdir=out") == semtag(*asked, f"--workdir={demo_run}")
    for command in ("evaluate", "report", "--config=demo:smoke"):
        assert "is an exported parser" in semtag(command, "--workdir=out")[2]


def test_a_parser_is_not_exported_over_a_run(version_1_run, tmp_path):
    workdir = shutil.copytree(version_1_run, tmp_path / "run")
    with pytest.raises(InputError, match="exists already"):
        export_parser(workdir, workdir)


def test_a_damaged_run_is_not_exported(demo_run, tmp_path):
    workdir = shutil.copytree(demo_run, tmp_path / "run")
    (workdir / "decoding.json").write_text("{}")
    with pytest.raises(InputError, match=r"decoding\.json is damaged"):
        export_parser(workdir, tmp_path / "out")
