import json
import pathlib
import shutil
import statistics

import jax
import pytest

from data_pipeline.errors import InputError
from semtag_jax import Parser, config, experiment
from semtag_jax.runs import resuming
from semtag_jax.runs.folder import RunFolder


def run(workdir, presets="", overwrite=False, **keys):
    settings = config.load(f"demo:smoke,{presets}", {"data.loader": "resident", **keys})
    return experiment.run(settings, workdir, overwrite=overwrite)


def files(folder, pattern="**/*"):
    found = (p for p in pathlib.Path(folder).glob(pattern) if p.is_file() and p.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in found}


@pytest.fixture
def workdir(demo_run, tmp_path):
    return shutil.copytree(demo_run, tmp_path / "run")


def test_a_run_writes_a_prediction_for_every_example(demo_run):
    folder = RunFolder(demo_run)
    assert folder.read("config.json")["format_version"] == 3
    assert folder.has("report.html")
    assert {"database_digest", "hub_models"} <= folder.header().keys()
    for side, metrics in folder.read("metrics.json").items():
        records = folder.read(f"predictions/{side}.jsonl")
        assert len(records) == metrics["examples"] == len(folder.read(f"tagged/{side}.jsonl"))
        assert all(len(record["tags"]) == len(record["words"]) for record in records)


def test_the_whole_method_learns_to_parse_unseen_templates(tmp_path):
    keys = {"data.demo_size": "600", "tagger.size": "32", "parser.size": "48"}
    keys |= {"tagger.steps": "300", "parser.steps": "400", "parser.learning_rate": "0.015"}
    keys |= {"tagger.learning_rate": "0.02", "tagger.eval_every": "300", "parser.eval_every": "400"}
    keys |= {
        "parser.batch_size": "16",
        "augment.substitution_pairs": "600",
        "decode.beam_size": "5",
    }
    test = run(tmp_path, "best", **keys)["test"]
    assert min(test["symbol_precision"], test["symbol_recall"]) > 0.9
    assert test["exact_match"] > 0.4
    assert test["golds_ruled_out"] == 0
    records = RunFolder(tmp_path).read("predictions/test.jsonl")
    # A word has one tag, so whole sets are asked for only where no word stands for two symbols,
    # as "cheapest" does for `argmin` and `fare`, and "fares" for `=` and `fare`.
    plain = [r for r in records if not {"argmin", "argmax", "="} & set(r["symbols"])]
    assert statistics.mean(set(r["symbols"]) == set(r["tags"]) - {None} for r in plain) > 0.8
    assert all(record["error"] is None or record["truncated"] for record in records)
    right, wrong = ([r["confidence"] for r in records if r["exact_match"] == x] for x in (1, 0))
    assert statistics.mean(right) > statistics.mean(wrong or [0])


def test_a_lost_checkpoint_is_trained_again_to_the_same_predictions(workdir, demo_run):
    shutil.rmtree(workdir / "checkpoints/parser")
    shutil.rmtree(workdir / "predictions")
    run(workdir, **{"checkpoint.every": "13"})
    assert files(workdir, "predictions/*") == files(demo_run, "predictions/*")


def test_a_folder_of_other_presets_is_refused_with_their_names(workdir):
    with pytest.raises(InputError, match=r"its presets, :lstm,st,smoke$"):
        run(workdir, "best")


def test_a_limit_that_training_meanings_exceed_is_warned_of(workdir, caplog):
    run(workdir, **{"decode.max_length": "5"})
    assert "100.0% of the training meanings pass decode.max_length (5)" in caplog.text


def test_more_tagger_steps_resume_the_tagger_and_restart_the_parser(workdir, caplog):
    with caplog.at_level("INFO", "semtag_jax"):
        run(workdir, **{"tagger.steps": "30"})
    assert "Resuming the tagger after 20" in caplog.text
    assert "Resuming the parser" not in caplog.text


@pytest.mark.parametrize("keys", [{"parser.dropout": "0.5"}, {"parser.steps": "10"}, {"seed": "1"}])
def test_another_config_is_refused_and_nothing_changes(workdir, demo_run, keys):
    with pytest.raises(InputError, match=f"{next(iter(keys))} is .*--overwrite"):
        run(workdir, **keys)
    assert files(workdir) == files(demo_run)


def test_other_data_is_refused(workdir):
    header = json.loads((workdir / "config.json").read_text())
    (workdir / "config.json").write_text(json.dumps({**header, "data_fingerprint": "0"}))
    with pytest.raises(InputError, match="the data has changed"):
        run(workdir)


@pytest.mark.parametrize("name", ["config.json", "metrics.json"])
def test_a_users_own_file_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="no run wrote"):
        run(tmp_path, overwrite=True)
    assert list(files(tmp_path).values()) == [b"{}"]


def test_overwriting_clears_only_what_a_run_wrote(workdir):
    (workdir / "notes.txt").write_text("mine")
    metrics = run(workdir, "base", overwrite=True, **{"data.train_on": "train+dev"})
    assert (workdir / "notes.txt").read_text() == "mine"
    assert not (workdir / "checkpoints/tagger").exists()
    assert list(metrics) == [path.stem for path in workdir.glob("predictions/*")] == ["test"]
    assert Parser.load(workdir).parse(["flights to Oslo"])[0].tags == (None, None, None)


def test_a_run_folder_of_format_1_resumes(version_1_run, tmp_path, caplog):
    folder = RunFolder(shutil.copytree(version_1_run, tmp_path / "run"))
    with caplog.at_level("INFO", "semtag_jax"):
        metrics = experiment.run_together([experiment.RunRequest(folder.settings(), folder.path)])[
            0
        ]
    assert "Resuming the parser after" in caplog.text
    assert files(folder.path, "weights/*") == files(version_1_run, "weights/*")
    assert metrics["test"]["exact_match"] > 0
    assert folder.vocabularies()["grammar"]["brackets"] == {"(": ")"}


def test_an_interrupted_longer_run_does_not_pass_for_a_finished_one(workdir):
    folder = RunFolder(workdir)
    longer = folder.settings().with_values({"tagger.steps": 21})
    resuming.begin(folder, longer, {"data_fingerprint": "0"}, ["dev", "test"], resume=True)
    with pytest.raises(InputError, match="has not finished"):
        Parser.load(workdir)


def test_a_damaged_checkpoint_is_named(workdir):
    shutil.rmtree(workdir / "checkpoints/tagger/20/arrays")
    with pytest.raises(InputError, match="tagger/20 is damaged"):
        run(workdir)


def test_a_second_job_on_the_same_folder_is_refused(workdir):
    with (
        resuming.claimed(RunFolder(workdir)),
        pytest.raises(InputError, match="another job is using"),
    ):
        run(workdir)


def test_a_run_that_needs_an_accelerator_does_not_start_without_one(tmp_path):
    if jax.default_backend() != "cpu":
        pytest.skip("needs a machine with no accelerator")
    with pytest.raises(InputError, match="only the CPU"):
        run(tmp_path / "run", **{"device.require_accelerator": "true"})
    assert not (tmp_path / "run").exists()
