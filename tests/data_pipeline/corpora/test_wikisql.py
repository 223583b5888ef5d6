import json

import pytest

from data_pipeline.corpora.wikisql import WIKISQL, WIKISQL_FULL
from data_pipeline.errors import InputError
from semtag_jax.families.coarse2fine.preprocessing import TablePreprocessor

TABLES = [
    {
        "id": "moons",
        "header": ["Moon", "Radius"],
        "types": ["text", "real"],
        "rows": [["Io", 1822]],
    },
    {"id": "bare", "header": ["Probe"], "types": None},
]


def line(table="moons", question="How many?", **sql):
    sql = {"sel": 0, "agg": 3, "conds": [], **sql}
    return json.dumps({"table_id": table, "question": question, "sql": sql})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SEMTAG_DATA", str(tmp_path))
    folder = tmp_path / "wikisql"
    folder.mkdir()
    lines = [line(conds=[[1, 1, 2.5], [0, 0, "Io"]]), line(conds=[[1, 2, 9]]), "", line("bare")]
    for side in ("train", "dev", "test"):
        (folder / f"{side}.jsonl").write_text("\n".join(lines))
        (folder / f"{side}.tables.jsonl").write_text("\n".join(map(json.dumps, TABLES)))
    return folder


def test_the_subset_keeps_the_questions_with_several_conditions(folder):
    first, second, bare = WIKISQL_FULL.load("question", 0)["dev"]
    assert WIKISQL.load("question", 0)["dev"] == [first]
    assert first.meaning == (
        """SELECT COUNT("Moon") FROM "table" WHERE "Radius" > 2.5 AND "Moon" = 'Io'"""
    )
    assert first.template == "COUNT WHERE = >"
    assert first.context is second.context
    assert bare.context.rows == bare.context.types == ()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("dev.jsonl", '{"', "not valid JSON"),
        ("dev.jsonl", "[]\n[]", "format"),
        ("dev.jsonl", "{}", "needs a 'question'"),
        ("dev.jsonl", line("comets"), "no table 'comets'"),
        ("dev.jsonl", line(question=" "), "empty"),
        ("dev.jsonl", line(sel=-1), "index -1"),
        ("dev.jsonl", line(conds=[[0, 3, "Io"]]), "index 3"),
        ("dev.jsonl", line(conds=[[0, 0, None]]), r"not \[0, 0, None\]"),
        ("dev.jsonl", line(conds=[[0, 0, "Io"]] * 5), "more than 4"),
        ("dev.tables.jsonl", '{"id": "x", "header": []}', "no columns"),
    ],
)
def test_a_bad_line_is_named(folder, name, text, cause):
    (folder / name).write_text(f"\n{text}\n")
    with pytest.raises(InputError, match=f"{name}, line 2.*{cause}"):
        WIKISQL.load("question", 0)


def test_tfds_keeps_the_tables_and_follows_the_files(folder, tmp_path):
    pytest.importorskip("tensorflow_datasets")
    from data_pipeline.corpora.builder import CorpusBuilder

    before = CorpusBuilder(WIKISQL_FULL, "question", data_dir=tmp_path)
    splits = before.load()
    assert splits == WIKISQL_FULL.load("question", 0)
    assert splits["dev"][0].context is splits["dev"][1].context
    (folder / "dev.jsonl").write_text(line())
    assert CorpusBuilder(WIKISQL_FULL, "question", data_dir=tmp_path).data_dir != before.data_dir


def test_gold_queries_survive_spans_and_printing(corpora):
    if not (corpora / "wikisql").is_dir():
        pytest.skip("SEMTAG_DATA holds no wikisql")
    splits = WIKISQL.load("question", 0)
    assert [len(splits[side]) for side in ("dev", "test")] == [2602, 4915]
    preprocessor, exact = TablePreprocessor(WIKISQL.formalism), 0
    for example in splits["dev"]:
        (reading,) = preprocessor.readings(example.utterance, example.context)
        written = preprocessor.write(preprocessor.instance(example).tokens, reading.constants)
        exact += WIKISQL.formalism.measures(written, example.meaning)["exact_match"]
    assert exact >= 0.99 * len(splits["dev"])
