import contextlib
import csv
import logging
import shutil
import sqlite3

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from data_pipeline import DataSettings, InputError, text
from data_pipeline.batches import Instance
from data_pipeline.corpora.dataset import Dataset
from semtag_jax import Parser, config, experiment
from semtag_jax.families import choice
from semtag_jax.families.clauses import checks, decoding, model, search, suitability
from semtag_jax.families.clauses.lexicon import WordLexicon
from semtag_jax.runs import export
from semtag_jax.runs.folder import RunFolder
from tests.deployed import deployed


def write_pairs(path, pairs):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("question", "sql"), *pairs])
    return str(path)


@pytest.fixture(scope="module")
def keys(ferries, tmp_path_factory):
    pairs = write_pairs(tmp_path_factory.mktemp("pairs") / "pairs.csv", ferries.pairs.items())
    return {
        "data.path": pairs,
        "data.database": str(ferries.path),
        "data.now": str(ferries.now),
        "data.train_on": "all",
        "data.loader": "resident",
        "parser.steps": 60,
        "parser.batch_size": 8,
    }


@pytest.fixture(scope="module")
def run(keys, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("clauses")
    experiment.run(config.load("custom:scratch", keys), workdir)
    return workdir


@pytest.fixture(scope="module")
def parser(run):
    return Parser.load(run)


def test_training_learns_which_key_a_word_asks_for(parser):
    assert parser.settings.parser.family == "clauses"
    (parse,) = parser.parse(["takings from Skarvik to Tolmar"], answer=True)
    assert parse.rows == ((30,),)
    assert parse.tags[::2] == (
        "select:SUM(trips.fare)",
        "where:origin_id:harbours.name",
        "where:destination_id:harbours.name",
    )


def test_a_period_is_counted_from_now(parser):
    parses = parser.parse(["takings last month"] * 2, now=["2031-04-09", "2031-05-09"], answer=True)
    assert [parse.rows for parse in parses] == [((12,),), ((44,),)]


def test_a_question_like_a_pair_that_clauses_cannot_express_is_declined(parser):
    (parse,) = parser.parse(["the rank of each ferry by its wake"])
    assert not parse.meaning and '"wake"' in parse.error


def test_an_export_has_no_cells_and_reads_those_of_the_database_that_it_opens(
    run, ferries, tmp_path
):
    paths = export.export_parser(RunFolder(run).path, RunFolder(tmp_path / "parser").path)
    assert not any(b"Razorbill" in path.read_bytes() for path in paths)
    database = shutil.copy(ferries.path, tmp_path)
    with contextlib.closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("INSERT INTO ferries VALUES (5, 'Zephyr', 'pink', 9, 1, 'beta')")
    question = ["What is the colour of Zephyr?"]
    opened = Parser.load(tmp_path / "parser", database=database)
    assert opened.parse(question, answer=True)[0].rows == (("pink",),)
    assert not Parser.load(tmp_path / "parser").parse(question)[0].valid


def test_numpy_scores_queries_as_the_trained_jax_function_does(parser):
    (predictor,) = parser.predictors
    interpreter, params = predictor.interpreter, predictor.weights.parser
    question = interpreter.questions.read(text.pieces("takings per ferry to Lunde"), None)
    finder = interpreter.search(question, interpreter.naming.of(question, WordLexicon()), params)
    chosen, wholes, scores = zip(*finder.best(8, 20.0), strict=True)
    row = finder.row | search.query_arrays(chosen, wholes, len(finder.options), finder.features)
    in_jax = jax.jit(lambda *arrays: model.query_scores(*arrays, jnp))(params, row)
    np.testing.assert_allclose(in_jax, scores, rtol=1e-4)


def test_only_words_that_the_query_leaves_out_are_unknown(parser):
    parses = parser.parse(["kindly show the mean fare", "the median fare"])
    assert [parse.unknown_words for parse in parses] == [(), ("median",)]


def test_a_rival_that_may_be_meant_keeps_its_probability(parser, monkeypatch):
    (predictor,) = parser.predictors
    question = Instance((), (), copies=tuple(text.pieces("trips at Lunde")))

    def probability():
        params = predictor.weights.parser
        return np.exp(decoding.candidates(predictor.interpreter, params, question, 1)[0].log_prob)

    unchecked = probability()
    monkeypatch.setattr(checks, "objections", lambda proposal, query: ("it cannot be written",))
    assert probability() == unchecked < 0.9


def test_the_settings_that_a_run_completes_may_be_trained_with_again(parser):
    choice.check_keys("clauses", parser.settings)


def test_the_export_answers_without_jax_even_after_a_fork(run, parser, tmp_path):
    packages, parse = deployed(run, tmp_path, "how many ferries are there")
    assert parse["meaning"] == parser.parse(["how many ferries are there"])[0].meaning != ""
    assert packages.isdisjoint({"jax", "flax", "scipy", "onnxruntime", "jsonschema"})


def test_pairs_that_clauses_cannot_express_are_counted_and_left_to_seq2seq(
    ferries, tmp_path, caplog
):
    ranked = "SELECT name, RANK() OVER (ORDER BY seats) FROM ferries WHERE seats > {}"
    pairs = [(f"rank ferries over {seats} seats", ranked.format(seats)) for seats in range(12)]
    path = write_pairs(tmp_path / "pairs.csv", pairs)
    settings = DataSettings(
        path=path, database=str(ferries.path), train_on="all", loader="resident"
    )
    with caplog.at_level(logging.INFO):
        assert suitability.reason(Dataset.load(settings)) is None
    assert "cannot express 12 of 12 training queries: a window function (12)" in caplog.text


def test_the_family_needs_a_database(keys, tmp_path):
    without = keys | {"data.database": "", "parser.family": "clauses"}
    with pytest.raises(InputError, match="needs SQL meanings"):
        experiment.run(config.load("custom:scratch", without), tmp_path)
