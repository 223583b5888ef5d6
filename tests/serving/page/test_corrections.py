import dataclasses
import datetime
import json

import pytest

from data_pipeline import DataSettings, InputError, formalisms
from data_pipeline.batches import Preprocessor
from data_pipeline.corpora import own_data
from data_pipeline.example import Example
from data_pipeline.schemas import tool_lists
from data_pipeline.table import Table
from semtag_jax import Parser
from semtag_jax.serving.page import corrections

ASKED_AT = datetime.datetime(2031, 5, 4, 9, 30)
QUESTION = 'brew "mint" tea, señor'
MEANINGS = {
    "json": '{"name": "brew", "arguments": {"tea": "mint", "litres": 1.50}}',
    "calls": 'brew("mint", cups=2); lamp.dim()',
    "brackets": "[IN:BREW brew [SL:TEA mint ] ]",
    "sql": "SELECT name FROM tea WHERE kind = 'O''Hara'",
    "lambda": "( lambda $0 e ( tastes $0 mint:fl ) )",
    "terms": "answer(tea(flavourid('mint')))",
    "conjunctions": "tea ( x _ 1 ) AND brew . theme ( x _ 0 , x _ 1 )",
    "clause_lists": "GET tea FILTER kind eq mint TOP 3",
    "tokens": 'BREW "mint tea" CUPS 3',
}
BOATS = Table(["Boat", "Port"], [["Gull", "Oban"]])


@pytest.fixture
def check(parser):
    def run(notation, meaning, question=QUESTION, tools=None, with_rows=True, **fields):
        formalism = formalisms.FORMALISMS[notation]()
        if notation in MEANINGS:
            formalism = formalism.fit_to_pairs([(QUESTION, MEANINGS[notation])] * 3)
        own = dataclasses.replace(parser, preprocessor=Preprocessor(formalism, tools=tools))
        pair = Example(question, meaning, **fields)
        return corrections.checked(pair, own, ASKED_AT, with_rows=with_rows)

    return run


@pytest.mark.parametrize("notation", sorted(set(formalisms.FORMALISMS) - {"table_sql"}))
def test_training_reads_a_correction_in_every_notation(check, tmp_path, notation):
    line = check(notation, f" {MEANINGS[notation]}\n", now=ASKED_AT).line
    (path := tmp_path / "corrections.jsonl").write_text(line, "utf-8")
    settings = DataSettings(formalism=notation)
    file = own_data.read(path, settings)
    file = own_data.checked(file, own_data.choose_formalism(file, settings), settings)
    assert file.examples == [Example(QUESTION, MEANINGS[notation], now=ASKED_AT)]


@pytest.mark.parametrize(("said", "now"), [("tomorrow", ASKED_AT), ("on 2031-05-05", None)])
def test_a_pair_that_may_depend_on_the_clock_keeps_its_time(check, said, now):
    row = json.loads(check("calls", 'open(day="2031-05-05")', f"open {said}").line)
    assert row.get("now") == (now and now.isoformat())


@pytest.mark.parametrize(
    ("notation", "meaning", "fields", "message"),
    [
        ("tokens", " ", {}, "the meaning is empty"),
        ("lambda", "( tea $0", {}, "not well formed as lambda"),
        ("calls", 'brew(tea="<unknown>")', {}, "in place of <unknown>"),
        ("calls", 'brew(tea="\ud800")', {}, "half of a character"),
        ("calls", "brew()", {"question": "tea " * 300}, "more than 256 words"),
        ("table_sql", 'SELECT "Crew" FROM "table"', {"context": BOATS}, 'no column "Crew"'),
    ],
)
def test_what_training_could_not_use_is_refused(check, notation, meaning, fields, message):
    with pytest.raises(InputError, match=message):
        check(notation, meaning, **fields)


def test_a_call_must_fit_its_schema(check):
    schema = {"properties": {"cups": {"type": "integer"}}, "required": ["cups"]}
    tools = tool_lists.union([("here", [{"name": "brew", "parameters": schema}])])
    for meaning, message in {"brew()": "required argument cups", "boil()": "no tool"}.items():
        with pytest.raises(InputError, match=message):
            check("calls", meaning, tools=tools)
    assert [check("calls", m, tools=tools).meaning for m in ("brew( cups=2 )", "[]")] == [
        "brew(cups=2)",
        "[]",
    ]


def test_a_query_must_fit_the_database_and_only_read_it(released):
    workdir = released("format-2/sql")
    parser = Parser.load(workdir, database=workdir.parent / "ships.sqlite")
    for query, message in {"SELECT mast FROM ships": "mast", "DELETE FROM ships": "."}.items():
        with pytest.raises(InputError, match=message):
            corrections.checked(Example("ships", query), parser, ASKED_AT, with_rows=True)


def test_a_tables_rows_can_be_withheld(check):
    kept = check("table_sql", 'SELECT "Boat" FROM "table"', context=BOATS, with_rows=False)
    assert "Port" in kept.table_line and "Oban" not in kept.table_line
