import shutil

import pytest

from data_pipeline import InputError
from semtag_jax import Parser
from semtag_jax.runs.folder import RunFolder


@pytest.fixture
def workdir(version_1_run, tmp_path):
    return shutil.copytree(version_1_run, tmp_path / "run")


@pytest.mark.parametrize("text", ["{}", "[]", '{"words": ['])
@pytest.mark.parametrize("name", ["vocabularies.json", "preprocessor.json", "decoding.json"])
def test_a_damaged_file_is_named_with_a_way_forward(workdir, name, text):
    (workdir / name).write_text(text)
    with pytest.raises(InputError, match=f"{name} is damaged.* Copy it again, or delete it"):
        Parser.load(workdir)


def test_weights_of_other_shapes_than_the_run_wrote_are_refused_at_once(workdir):
    folder = RunFolder(workdir)
    folder.write_model("parser", folder.weights("parser"), {})
    Parser.load(workdir)
    shutil.copy(workdir / "weights/tagger.msgpack", workdir / "weights/parser.msgpack")
    with pytest.raises(InputError, match=r"parser\.msgpack is damaged, or is not this run's"):
        Parser.load(workdir)


@pytest.mark.parametrize("command", [["predict", "flights"], ["report"]])
def test_other_weights_in_a_folder_of_format_1_give_one_message(workdir, semtag, command):
    for model in ("tagger", "parser"):
        RunFolder(workdir).write(f"weights/{model}.msgpack", {"params": {}})
    status, _, err = semtag(*command, "--workdir=run")
    assert (status, err.count("\n")) == (2, 1)
    assert "weights do not fit" in err


def test_other_weights_stop_a_server_that_has_opened_its_port(workdir, semtag, monkeypatch):
    # Uvicorn would close every logging handler, and with them pytest's streams.
    monkeypatch.setattr(pytest.importorskip("uvicorn").Config, "configure_logging", lambda _: None)
    RunFolder(workdir).write("weights/tagger.msgpack", {"params": {}})
    status, _, err = semtag("serve", "--workdir=run", "--port=0")
    assert status == 2
    assert "weights do not fit" in err.splitlines()[-1]


@pytest.mark.parametrize(
    ("command", "name"),
    [(["evaluate"], "predictions/test.jsonl"), (["export", "--output=out"], "tagged/dev.jsonl")],
)
def test_a_damaged_result_gives_one_message(workdir, semtag, command, name):
    (workdir / name).write_text("{}")
    status, _, err = semtag(*command, "--workdir=run")
    assert (status, err.count("\n")) == (2, 1)
    assert f"{name} is damaged" in err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("metrics.json", '{"test": {}}'),
        ("predictions/test.jsonl", "{}"),
        ("predictions/test.jsonl", ""),
        ("tagged/train.jsonl", "{}"),
        ("tagged/test.jsonl", "{}"),
        ("history/parser.json", "{}"),
    ],
)
def test_the_report_names_a_file_that_lacks_fields(workdir, semtag, name, text):
    (workdir / name).write_text(text)
    status, _, err = semtag("report", "--workdir=run")
    assert (status, err.count("\n")) == (2, 1)
    assert f"{name} is damaged" in err
