import json

import pytest

from data_pipeline.errors import InputError
from data_pipeline.files.folders import locate
from data_pipeline.files.pairs_file import read_file, write_splits

TABLE = json.dumps({"id": "t1", "header": ["Boat", "Port"], "rows": [["Gull", "Oban"]]})


def question(port, table="t1", **others):
    sql = {"sel": 0, "agg": 0, "conds": [[1, 0, port]]}
    return json.dumps({"table_id": table, "question": f"Who is at {port}?", "sql": sql, **others})


@pytest.fixture
def path(write):
    write(TABLE, "train.tables.jsonl")
    return write(f"{question('Oban')}\n{question('Kesh')}\n", "train.jsonl")


def test_a_question_gets_its_table_and_template(path):
    example, _ = read_file(path).examples
    assert example.utterance == "Who is at Oban?"
    assert example.meaning == """SELECT "Boat" FROM "table" WHERE "Port" = 'Oban'"""
    assert (example.template, example.context.rows) == ("SELECT WHERE =", (("Gull", "Oban"),))


def test_the_tables_are_no_side(path, caplog):
    assert locate(path.parent) == {"train": path}
    assert not caplog.text
    with pytest.raises(InputError, match="is a file of tables"):
        read_file(path.with_name("train.tables.jsonl"))


def test_a_missing_tables_file_is_named(write):
    with pytest.raises(InputError, match=r"mine\.tables\.jsonl is missing"):
        read_file(write(question("Oban"), "mine.jsonl"), skip_bad_rows=True)


def test_questions_with_written_queries_need_no_tables(pairs):
    assert pairs(question("Oban", query="f(x)"), "mine.jsonl") == [("Who is at Oban?", "f(x)")]


def test_a_bad_question_can_be_skipped(path):
    path.write_text(f"{question('Oban', 't2')}\n{question('Kesh')}\n")
    file = read_file(path, skip_bad_rows=True)
    assert len(file.examples) == 1
    assert "line 1: the tables file has no table 't2'" in file.skipped[0]


def test_each_side_of_a_split_has_its_tables(path, tmp_path):
    file = read_file(path)
    splits = {"train": file.examples[:1], "test": file.examples[1:]}
    write_splits(file, splits, tmp_path / "out")
    sides = locate(tmp_path / "out")
    assert {side: read_file(name).examples for side, name in sides.items()} == splits
