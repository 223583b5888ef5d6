import json
import shutil

import pytest

from data_pipeline import InputError
from data_pipeline.corpora import demo
from semtag_jax import Parser
from semtag_jax.runs.folder import RunFolder


def write_pairs(path, count=60, extra=""):
    path.write_text("".join(f"{e.utterance}\t{e.meaning}\n" for e in demo.generate(count)) + extra)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config=demo", "--config.parser.step=1"], "Did you mean parser.steps"),
        (["--config=configs/atlantis.py"], "no config file"),
        (["--config=demo", "--config.seed"], "needs a value"),
        (["--config=custom", "--config.data.path=absent.tsv"], "absent.tsv does not exist"),
        (["--config=demo", "--overwrit"], "unrecognized"),
        (["predikt"], "no command 'predikt'"),
        (["predict", "--workdir=nowhere", "hello"], "not a run folder"),
        (["predict", "--workdir=nowhere", "--config.seed=1"], "cannot set seed"),
        (["--workdir=run", "predict", "hello"], "the command comes first"),
        (["--config=demo", "--config.seed=1", "--config.seed=2"], "set twice"),
        (["sweep", "--config=custom", "--config.data.path=no.tsv", "--workdir=out"], "no.tsv"),
        ([], "--config"),
    ],
)
def test_a_mistake_gives_one_message_and_status_2(semtag, tmp_path, arguments, message):
    status, out, err = semtag(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not list(tmp_path.iterdir())


def test_a_corrupt_source_file_is_refused_even_with_overwrite(
    semtag, demo_run, tmp_path, monkeypatch
):
    (tmp_path / "atis_lambda").mkdir()
    (tmp_path / "atis_lambda/atis_train.tsv").write_text("cut off")
    monkeypatch.setenv("SEMTAG_DATA", str(tmp_path))
    workdir = shutil.copytree(demo_run, tmp_path / "run")
    status, _, err = semtag("--config=atis_lambda", "--workdir=run", "--overwrite")
    assert status == 2
    assert "atis_train.tsv is corrupt" in err
    assert (workdir / "weights/parser.msgpack").exists()


def test_a_family_that_cannot_read_the_data_is_refused_before_training(semtag):
    flags = "--config.parser.family=coarse2fine", "--config.data.loader=resident"
    status, _, err = semtag("--config=demo:smoke", *flags)
    assert status == 2
    assert "parser.family=coarse2fine does not read questions without a table" in err


def test_help_lists_the_commands(semtag):
    status, out, _ = semtag("--help")
    assert status == 0
    assert all(command in out for command in ("predict", "evaluate", "sweep", "--config.KEY"))


def test_a_real_corpus_runs_from_its_name_to_a_raw_question(corpora, semtag, tmp_path):
    pytest.importorskip("tensorflow_datasets")
    status, out, _ = semtag("--config=geo_lambda:smoke", "--config.data.loader=tfdata")
    record = RunFolder(tmp_path / "runs/geo_lambda-lstm-st-smoke-0").read("record.json")
    assert status == 0
    assert "tagger whole-set accuracy" in out
    assert record["metrics"]["test"]["examples"] == 153
    assert record["command"] == "semtag --config=geo_lambda:smoke --config.data.loader=tfdata"
    workdir = "--workdir=runs/geo_lambda-lstm-st-smoke-0"
    _, out, _ = semtag("predict", workdir, "--json", "Which lakes lie in New Mexico?")
    assert json.loads(out)["words"][-1] == "New Mexico"
    _, out, _ = semtag("evaluate", workdir, "--json")
    assert json.loads(out) == record["metrics"]


def test_evaluate_counts_a_skipped_row_as_wrong(semtag, version_1_run, tmp_path):
    write_pairs(tmp_path / "new.tsv", 19, "broken flights\t( flight\n")
    command = "evaluate", f"--workdir={version_1_run}", "--input=new.tsv", "--json"
    status, _, err = semtag(*command)
    assert status == 2
    assert "new.tsv, line 20" in err
    _, out, _ = semtag(*command, "--config.data.skip_bad_rows=true", "--output=out.jsonl")
    records = RunFolder(tmp_path).read("out.jsonl")
    metrics = json.loads(out)["new.tsv"]
    assert (metrics["examples"], len(records)) == (20, 19)
    assert metrics["exact_match"] == sum(r["prediction"] == r["gold"] for r in records) / 20 > 0


def test_split_keeps_every_row_and_shares_no_template(semtag, tmp_path):
    write_pairs(tmp_path / "pairs.tsv")
    status, out, _ = semtag("split", "--input=pairs.tsv", "--output=sides", "--by=query")
    rows = [row for path in tmp_path.glob("sides/*") for row in path.read_text().splitlines()]
    assert status == 0
    assert sorted(rows) == sorted((tmp_path / "pairs.tsv").read_text().splitlines())
    assert out.count("also in train: 0 templates") == 2


def test_export_writes_a_tag_for_every_word_and_overwrites_nothing(semtag, version_1_run, tmp_path):
    command = "export", f"--workdir={version_1_run}", "--output=out"
    assert semtag(*command)[0] == 0
    words, tags = (
        (tmp_path / f"out/valid.word-predicate.{kind}").read_text().splitlines()
        for kind in ("word", "tag")
    )
    assert [len(line.split()) for line in words] == [len(line.split()) for line in tags]
    assert {"null", "flight"} <= set(" ".join(tags).split())
    assert semtag(*command)[0] == 2


@pytest.mark.parametrize("flag", ["--database", "--config.data.database"])
def test_evaluate_opens_the_parser_with_the_names_of_its_database(semtag, monkeypatch, flag):
    def load(workdir, *, database, **_):
        raise InputError(f"opened with {database}")

    monkeypatch.setattr(Parser, "load", load)
    _, _, err = semtag("evaluate", "--workdir=export", "--input=a.csv", f"{flag}=boats.sqlite")
    assert "opened with boats.sqlite" in err
