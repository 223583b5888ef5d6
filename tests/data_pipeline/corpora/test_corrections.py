"""`data.path` with several files."""

import json

import pytest

from data_pipeline import DataSettings, InputError
from data_pipeline.corpora.dataset import Dataset

NAMES = ["Al", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def pairs(path, **keys):
    data = Dataset.load(DataSettings(path=path, **keys)).rejoined()
    return sorted((pair.utterance, pair.meaning) for pair in data.splits["train"])


def ring(name):
    return {"name": "ring", "arguments": {"who": name}}


def test_corrections_replace_and_add_to_chats_and_the_run_says_so(tmp_path, caplog):
    def chat(name):
        reply = {"role": "assistant", "tool_calls": [{"function": ring(name)}]}
        return {"messages": [{"role": "user", "content": f"ring {name}"}, reply]}

    write(tmp_path / "chats.jsonl", map(chat, NAMES))
    fixes = [("ring Al", ring("Alf")), ("Ring Al!", ring("Alan")), ("ring Jo", ring("Jo"))]
    write(tmp_path / "a.jsonl", [{"question": q, "meaning": m} for q, m in fixes])
    write(tmp_path / "b.jsonl", [{"question": "ring Bo", "meaning": [], "now": "2031-05-04"}])
    with caplog.at_level("INFO", "data_pipeline"):
        read = {q: json.loads(meaning) for q, meaning in pairs("chats.jsonl,a.jsonl,b.jsonl")}
    untouched = {f"ring {name}": ring(name) for name in NAMES[2:]}
    assert read == untouched | dict(fixes[1:]) | {"ring Bo": []}
    assert "replace 3 pairs" in caplog.text
    assert '"ring Al": a.jsonl, line 2 replaces chats.jsonl, line 1' in caplog.text


@pytest.mark.parametrize(
    ("header", "columns"), [("does,asked\n", ("asked", "does")), ("", ("2", "1"))]
)
def test_the_columns_of_a_csv_file_do_not_apply_to_its_corrections(tmp_path, header, columns):
    rows = "".join(f"ring(who='{name}'),ring {name}\n" for name in NAMES)
    (tmp_path / "a.csv").write_text(header + rows)
    write(tmp_path / "b.jsonl", [{"question": "call Jo", "meaning": "ring(who='Jo')"}])
    assert ("call Jo", "ring(who='Jo')") in pairs("a.csv,b.jsonl", columns=columns)


def test_corrections_join_a_folders_train_and_leave_its_test_alone(tmp_path, caplog):
    (tmp_path / "sides").mkdir()
    (tmp_path / "sides/train.tsv").write_text("".join(f"ring {n}\tring(to='{n}')\n" for n in NAMES))
    (tmp_path / "sides/test.tsv").write_text("ring Jo\tring(to='Jo')\n")
    (tmp_path / "more.tsv").write_text("ring Jo\tring(to='Joe')\n")
    data = Dataset.load(DataSettings(path="sides,more.tsv"))
    assert [pair.meaning for pair in data.splits["test"]] == ["ring(to='Jo')"]
    assert len(data.rejoined().splits["train"]) == len(NAMES) + 1
    assert "train on 1 question of test" in caplog.text


def test_corrections_are_never_held_out_and_leave_the_split_as_it_was(tmp_path):
    (tmp_path / "a.tsv").write_text("".join(f"ring {n}\tring(to='{n}')\n" for n in range(40)))
    (tmp_path / "b.tsv").write_text("".join(f"call {n}\tring(to='{n}')\n" for n in range(40)))
    alone, both = (Dataset.load(DataSettings(path=p)).splits for p in ("a.tsv", "a.tsv,b.tsv"))
    assert (both["dev"], both["test"]) == (alone["dev"], alone["test"])
    assert len(both["train"]) == len(alone["train"]) + 40


def test_one_file_keeps_its_repeats_and_may_have_a_comma_in_its_name(tmp_path):
    (tmp_path / "a,b.tsv").write_text("".join(f"ring {n}\tring(to='{n}')\n" for n in NAMES * 2))
    assert len(pairs("a,b.tsv")) == 2 * len(NAMES)


@pytest.mark.parametrize(
    ("name", "message"),
    [("none.tsv", "none.tsv does not exist"), (".", "is a folder"), ("b.tsv", r"b\.tsv, line 1")],
)
def test_a_later_file_that_cannot_be_used_is_named(tmp_path, name, message):
    (tmp_path / "a.tsv").write_text("".join(f"ring {n}\tring(to='{n}')\n" for n in NAMES))
    (tmp_path / "b.tsv").write_text("ring Jo\tSELECT name FROM people\n")
    with pytest.raises(InputError, match=message):
        pairs(f"a.tsv,{name}")


def test_each_of_several_files_may_have_a_comma_in_its_name(tmp_path):
    (tmp_path / "a,b.tsv").write_text("".join(f"ring {n}\tring(to='{n}')\n" for n in NAMES))
    (tmp_path / "May 4, 2031.tsv").write_text("ring Jo\tring(to='Jo')\n")
    assert len(pairs("a,b.tsv, May 4, 2031.tsv,")) == len(NAMES) + 1


def test_a_file_that_is_listed_twice_is_refused(tmp_path):
    (tmp_path / "a.tsv").write_text("".join(f"ring {n}\tring(to='{n}')\n" for n in NAMES))
    with pytest.raises(InputError, match=r"lists a\.tsv twice"):
        pairs("a.tsv,a.tsv")
