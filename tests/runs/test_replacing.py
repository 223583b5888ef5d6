"""An overwrite, with a copy of a run standing in for the new one's training."""

import pathlib
import shutil
import types

import pytest

from data_pipeline import InputError
from data_pipeline.files import paths
from semtag_jax import Parser
from semtag_jax.runs import current, replacing, resuming, start
from semtag_jax.runs.folder import RunFolder

OLD = ("weights/tagger.msgpack", "weights/parser.msgpack", "final/weights/parser.msgpack")
NEW = ("weights/parser.msgpack", "checkpoints/parser/20/state")


@pytest.fixture
def settings(version_1_run):
    return RunFolder(version_1_run).settings()


def write_run(path, settings, names):
    folder = RunFolder(path)
    folder.write_header(settings, {"data_fingerprint": "0"})
    folder.write("metrics.json", {})
    for name in names:
        paths.write_atomically(folder.path / name, f"{name} {settings.seed}")


def files(folder):
    root = pathlib.Path(folder.path)
    contents = {path.relative_to(root): path for path in root.rglob("*") if path.is_file()}
    return {str(n): p.read_bytes() for n, p in contents.items() if not str(n).startswith(".")}


def test_a_kill_at_any_step_leaves_one_whole_run_and_the_next_job_tidies_up(
    settings, tmp_path, monkeypatch
):
    workdir, states = tmp_path / "run", []
    write_run(workdir, settings.with_values({"data.refit": True}), OLD)
    old, settings = files(RunFolder(workdir)), settings.with_values({"seed": 1})

    def photographed(step):
        def run(*arguments, **options):
            states.append(shutil.copytree(workdir, tmp_path / str(len(states))))
            step(*arguments, **options)

        return run

    request = start.RunRequest(settings, workdir, overwrite=True)
    with monkeypatch.context() as patch, replacing.staged(request) as staged:
        write_run(staged.workdir, settings, NEW)
        new = files(RunFolder(staged.workdir))
        for name in ("remove", "copy_atomically", "write_atomically"):
            patch.setattr(paths, name, photographed(getattr(paths, name)))
    assert files(RunFolder(workdir)) == new
    assert not current.replacement(RunFolder(workdir)).path.exists()

    seen = [current.read(state, files) for state in states]
    assert seen == [old] * (kept := seen.count(old)) + [new] * (len(seen) - kept)
    assert 0 < kept < len(seen) - len(NEW)
    for state, run in zip(states, seen, strict=True):
        with pytest.raises(RuntimeError), replacing.staged(request._replace(workdir=state)):
            raise RuntimeError
        assert files(RunFolder(state)) == run


def test_a_parser_that_is_overtaken_while_loading_is_wholly_the_new_one(
    settings, version_1_run, tmp_path, monkeypatch
):
    workdir, read_weights = shutil.copytree(version_1_run, tmp_path / "run"), RunFolder.weights

    def overtaken(folder, model):
        monkeypatch.setattr(RunFolder, "weights", read_weights)
        with replacing.staged(start.RunRequest(settings, workdir, overwrite=True)) as staged:
            new = RunFolder(shutil.copytree(version_1_run, staged.workdir, dirs_exist_ok=True))
            new.write_header(settings.with_values({"seed": 7}), {"data_fingerprint": "0"})
        return read_weights(folder, model)

    monkeypatch.setattr(RunFolder, "weights", overtaken)
    assert Parser.load(workdir).settings.seed == 7


def test_only_its_own_command_resumes_an_overwrite_that_was_stopped(settings, tmp_path):
    write_run(tmp_path, settings, OLD[:2])
    data = types.SimpleNamespace(digests=lambda: {"data_fingerprint": "0"})
    experiment = start.RunRequest(settings, tmp_path, overwrite=True, load=lambda _: data)
    with pytest.raises(KeyboardInterrupt), replacing.staged(experiment) as staged:
        write_run(staged.workdir, settings, NEW)
        raise KeyboardInterrupt
    again = experiment._replace(overwrite=False)
    automatic = settings.with_values({"parser.steps": None, "parser.family": None})
    with replacing.staged(again._replace(settings=automatic)) as staged:
        assert not staged.replaces
    with replacing.staged(again) as staged:
        assert staged.replaces


def test_an_overwrite_keeps_other_jobs_out_and_refuses_before_training(settings, tmp_path):
    write_run(tmp_path, settings, OLD[:2])
    paths.write_atomically(tmp_path / "predictions/test.jsonl", "mine")
    with (
        pytest.raises(InputError, match=r"test\.jsonl that no run wrote"),
        replacing.staged(start.RunRequest(settings, tmp_path, overwrite=True)) as staged,
    ):
        with pytest.raises(InputError, match="another job"), resuming.claimed(RunFolder(tmp_path)):
            pass
        with start.begin(staged):
            pass
    assert not current.replacement(RunFolder(tmp_path)).has("config.json")
