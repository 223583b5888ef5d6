"""A whole run on a made-up corpus in WikiSQL's format, and questions about a user's table."""

import json
import random

import numpy as np
import pytest

from semtag_jax import InputError, Parser, Table, config, experiment
from semtag_jax.runs.folder import RunFolder
from semtag_jax.runs.start import RunRequest, begin
from tests.settings import frozen

HEADERS = ["colour", "owner", "harbour", "length", "crew", "cargo", "flag", "engine", "built"]


def write_side(folder, side, count):
    rng, questions, tables = random.Random(side), [], []
    for number in range(count):
        header = rng.sample(HEADERS, 4)
        row = [f"{side[0]}{rng.randrange(10**4)}" for _ in header]
        asked, first, second = rng.sample(range(4), 3)
        lead, aggregator = rng.choice([("Which", 0), ("How many", 3)])
        conditions = f"{header[first]} {row[first]} and {header[second]} {row[second]}"
        sql = {"sel": asked, "agg": aggregator, "conds": [[c, 0, row[c]] for c in (second, first)]}
        question = f"{lead} {header[asked]} has {conditions}?"
        questions.append({"table_id": str(number), "question": question, "sql": sql})
        tables.append({"id": str(number), "header": header, "rows": [row]})
    for name, lines in ((side, questions), (f"{side}.tables", tables)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    (data / "wikisql").mkdir()
    for side, count in (("train", 300), ("dev", 10), ("test", 20)):
        write_side(data / "wikisql", side, count)
    overrides = {"data.loader": "resident", "parser.attention_supervision": "0.1"}
    overrides |= {"parser.batch_size": "12"}
    for model in ("tagger", "parser"):
        values = {"steps": 200, "eval_every": 200, "size": 24, "dropout": 0, "learning_rate": 0.01}
        overrides |= {f"{model}.{key}": str(value) for key, value in values.items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEMTAG_DATA", str(data))
        experiment.run(config.load("wikisql_full:smoke", overrides), data / "run")
    return RunFolder(data / "run")


def test_coarse2fine_and_its_tagger_learn_to_query_unseen_tables(run):
    metrics = run.read("metrics.json")["test"]
    for measure in ("exact_match", "where_accuracy", "execution_accuracy", "symbol_precision"):
        assert metrics[measure] >= 0.9, measure
    assert metrics["symbol_recall"] >= 0.6  # Two of the three columns have a linked value.
    official = run.read("predictions/official/test.jsonl")
    gold = run.read("predictions/official/test.gold.jsonl")
    assert [line["table_id"] for line in gold] == list(map(str, range(20)))
    same = [
        sorted(p["query"]["conds"]) == sorted(g["sql"]["conds"])
        for p, g in zip(official, gold, strict=True)
    ]
    assert np.mean(same) == metrics["where_accuracy"]


def test_the_word_vectors_stay_frozen(run):
    tagger, parser = (run.weights(model)["frozen"].popitem()[1] for model in ("tagger", "parser"))
    assert np.any(tagger["vectors"])
    np.testing.assert_array_equal(tagger["vectors"], parser["vectors"])


def test_predict_prints_quoted_sql_and_its_answer(run, semtag, tmp_path):
    (tmp_path / "boats.csv").write_text("Flag;Owner;Crew;Cargo\nK1;Ada;K2;tea\nK1;Bo;K3;tin\n")
    arguments = f"--workdir={run.path}", "--table=boats.csv", "Which owner has flag k1 and crew K3?"
    status, out, _ = semtag("predict", *arguments)
    sql = """SELECT "Owner" FROM "table" WHERE "Flag" = 'K1' AND "Crew" = 'K3'"""
    assert (status, out) == (0, f'{sql}\t["Bo"]\n')
    parse = json.loads(semtag("predict", "--json", *arguments)[1])
    assert parse["answer"] == ["Bo"]
    assert parse["tags"][parse["words"].index("1")] == '"Flag"'


def test_a_cell_tells_the_column_that_the_question_does_not_name(run):
    table = Table(["flag", "owner", "crew", "cargo"], [["K1", "Ada", "K2", "K3"]])
    (parse,) = Parser.load(run.path).parse(["Which owner has K3 and crew K2?"], table, answer=True)
    assert "\"cargo\" = 'K3'" in parse.meaning
    assert parse.rows == (("Ada",),)


def test_a_users_own_files_need_no_other_setting(tmp_path):
    write_side(tmp_path, "boats", 20)
    flags = {"data.path": str(tmp_path / "boats.jsonl"), "data.loader": "resident"}
    with begin(RunRequest(frozen("custom", flags), tmp_path / "run")) as run:
        settings = run.settings
    assert (settings.parser.family, settings.decode.read_cells) == ("coarse2fine", True)


def test_every_parse_is_valid_whatever_the_header(run):
    table = Table(["", "a", "A", 'say "hi"', "select", *map(str, range(15))])
    parser = Parser.load(run.path).with_settings({"decode.min_confidence": 0})
    parse, empty = parser.parse(["it's a; drop table", " "], table, n_best=2)
    assert parse.valid and [other.valid for other in parse.alternatives] == [True]
    assert empty.error == "the utterance has no words"


def test_evaluate_needs_nothing_but_the_run_folder(run, semtag, monkeypatch, tmp_path):
    monkeypatch.setenv("SEMTAG_DATA", str(tmp_path))
    _, out, _ = semtag("evaluate", f"--workdir={run.path}", "--json")
    assert json.loads(out) == run.read("metrics.json")


def test_export_adds_each_questions_columns(run, semtag, tmp_path):
    semtag("export", f"--workdir={run.path}", "--output=out")
    lines = (tmp_path / "out/test.word-predicate.column").read_text().splitlines()
    assert [len(line.split()) for line in lines] == [4] * 20


def test_a_table_is_required_here_and_refused_elsewhere(run, version_1_run):
    with pytest.raises(InputError, match="--table"):
        Parser.load(run.path).parse(["Which flag?"])
    with pytest.raises(InputError, match="a Table for each question"):
        Parser.load(run.path).parse(["Which flag?", "Which crew?"], [Table(["flag"])])
    with pytest.raises(InputError, match="not trained on tables"):
        Parser.load(version_1_run).parse(["flights"], Table(["flag"]))
