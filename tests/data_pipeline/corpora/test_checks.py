import contextlib
import itertools
import sqlite3

import pytest

from data_pipeline import DataSettings
from data_pipeline.batches import Instance
from data_pipeline.corpora import checks, databases
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.entities import markers
from data_pipeline.example import Example
from data_pipeline.execution.sqlite import SqliteExecutor
from data_pipeline.formalisms import TableSql, detect
from data_pipeline.table import Table
from semtag_jax.families.coarse2fine.preprocessing import TablePreprocessor

SHIPS = ["gull", "tern", "skua", "loon"]
ORDERS = {"longer": "length >", "shorter": "length <", "older": "age >", "newer": "age <"}


def examples(rows):
    return list(itertools.starmap(Example, rows))


def learn(train, dev=()):
    splits = {"train": examples(train), "dev": examples(dev)}
    formalism = markers.declared(detect([meaning for _, meaning in train]), splits["train"])
    return Dataset(DataSettings(preprocessed=False), splits, formalism, {}, []).preprocessor()


def copies(train, dev=()):
    preprocessor = learn(train, dev)
    sides = {
        side: [preprocessor.instance(pair, held_out=side == "dev") for pair in examples(rows)]
        for side, rows in {"train": train, "dev": dev}.items()
    }
    return checks.needs_copying(sides, preprocessor)


def comparisons(suffix):
    return [
        (f"boats {word} than the {ship}", f"( call Op.keep ( string {order} ) {ship}{suffix} )")
        for (word, order), ship in itertools.product(ORDERS.items(), SHIPS)
    ]


def test_links_that_hide_a_difference_of_meaning_are_dropped_and_copying_takes_over(caplog):
    preprocessor = learn(comparisons(""))
    longer, shorter = (preprocessor.readings(f"boats {w} than the gull") for w in list(ORDERS)[:2])
    assert longer[0].words != shorter[0].words
    assert "% of the training pairs would share an input" in caplog.text
    assert copies(comparisons(""))


def test_only_the_kind_that_does_harm_is_unlinked():
    words = learn(comparisons(":ship")).readings("boats longer than the gull")[0].words
    assert words == ("boat", "longer", "than", "the", "ship0")
    assert not copies(comparisons(":ship"))


def test_pairs_that_are_ambiguous_anyway_are_not_blamed_on_linking():
    rows = [(f"about {ship}", f"( {f} {ship}:ship )") for ship in SHIPS for f in ("age", "size")]
    assert list(learn(rows).utterances.prefixes) == ["ship"]


def test_a_kind_whose_names_dev_words_otherwise_is_left_to_the_parser(caplog):
    train = [
        (f"{c} sails on the {s}", f"( sails {c}:hue {s}:ship )")
        for c in ("red", "blue")
        for s in SHIPS
    ]
    dev = [(f"reddish sails on the {ship}", f"( sails red:hue {ship}:ship )") for ship in SHIPS]
    assert set(learn(train).utterances.prefixes) == {"hue", "ship"}
    assert set(learn(train, dev).utterances.prefixes) == {"ship"}
    assert "100% of the dev meanings could not be written" in caplog.text


def test_copying_is_turned_on_where_dev_needs_it(caplog):
    train = [(f"hail {ship} at {n}", f"HAIL {ship} AT {n}") for n, ship in enumerate(SHIPS)]
    assert not copies(train, train)
    assert copies(train, [(f"hail {ship} at 2", f"HAIL {ship} AT 2") for ship in ("auk", "ibis")])
    assert "100% of the dev meanings can be written only by copying" in caplog.text


@pytest.mark.parametrize(
    ("misfits", "scored", "checked"), [(0, True, True), (2, True, False), (8, False, False)]
)
def test_a_database_is_used_as_far_as_the_golds_fit_it(tmp_path, caplog, misfits, scored, checked):
    with contextlib.closing(sqlite3.connect(tmp_path / "inns.sqlite")) as connection:
        connection.execute("CREATE TABLE inn (name, beds)")
    tables = ["site"] * misfits + ["inn"] * (8 - misfits)
    rows = [
        (f"{t}s with {n} beds", f"SELECT name FROM {t} WHERE beds = {n}")
        for n, t in enumerate(tables)
    ]
    executor = checks.working(SqliteExecutor(tmp_path / "inns.sqlite"), examples(rows))
    schema = checks.schema(executor, examples(rows), learn(rows))
    assert (bool(executor), bool(schema)) == (scored, checked)
    assert (f"{100 * misfits // 8}% of the training" in caplog.text) == bool(misfits)


def test_meanings_too_long_to_decode_are_warned_of(caplog):
    checks.warn_of_length([Instance(("a",), ("x",) * length) for length in (3, 9)], 3)
    assert "50.0% of the training meanings pass decode.max_length (3). Set it to 9" in caplog.text


def test_spellings_of_sql_are_one_thing_to_learn_and_exact_match_is_warned_of(caplog):
    usual = "SELECT title FROM book WHERE writer <> '{}'"
    odd = 'SELECT Title FROM BOOK WHERE `Writer` != "{}";'
    names = ["Ila Voss", "Rui Tamm", "Odo Brandt", "Eka Lund", "Una Moss"]
    rows = [
        (f"books not by {n}", form.format(n))
        for n, form in zip(names, [odd] * 2 + [usual] * 3, strict=True)
    ]
    preprocessor = learn(rows)
    (instance,) = {preprocessor.instance(pair) for pair in examples(rows)}
    assert instance.links == ((3, "writer"),)
    (reading, *_) = preprocessor.readings("books not by Eka Lund")
    assert preprocessor.write(instance.tokens, reading.constants) == usual.format("Eka Lund")
    assert "40% of the meanings have unusual variables or spellings" in caplog.text


@pytest.mark.parametrize(
    "template",
    ["seats(planeid({}))", "SELECT id0, name10 FROM plane WHERE model = '{}'", "( seats {} )"],
)
def test_a_real_name_that_looks_like_a_marker_is_linked_and_comes_back(template):
    rows = [(f"seats of {name}", template.format(name)) for name in ("a3", "abc1", "b7", "a0")]
    preprocessor = learn(rows)
    (tokens,) = {preprocessor.instance(pair).tokens for pair in examples(rows)}
    (reading, *_) = preprocessor.readings("seats of abc1")
    assert preprocessor.write(tokens, reading.constants) == template.format("abc1")


@pytest.mark.parametrize(("port", "warnings"), [("Wick", 0), ("17", 1)])
def test_tables_are_warned_of_only_for_values_that_are_not_said(caplog, port, warnings):
    meaning = f"""SELECT "Boat" FROM "table" WHERE "Port" = '{port}'"""
    train = [Example("Who is at wick?", meaning, context=Table(["Boat", "Port"]))] * 4
    settings = DataSettings(preprocessed=False, link_entities=False)
    data = Dataset(settings, {"train": train}, TableSql(), {}, [])
    executor = databases.executor(settings, data.formalism)
    assert checks.working(executor, train) is executor is not None
    data.preprocessor(TablePreprocessor)
    assert len(caplog.messages) == caplog.text.count("question does not say") == warnings
