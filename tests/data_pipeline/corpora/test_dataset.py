import subprocess
import sys

import pytest

from data_pipeline.corpora import checks, dataset, demo
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.errors import InputError
from tests.settings import frozen

PAIRS = demo.generate(90)
NOUNS = ("cat", "dog", "goat", "hen", "mule", "pig", "pony", "yak")


def write(path, examples, extra=""):
    path.write_text("".join(f"{e.utterance}\t{e.meaning}\n" for e in examples) + extra)
    return str(path)


def load(**keys):
    overrides = {f"data.{key}": str(value) for key, value in keys.items()}
    return Dataset.load(frozen("custom", overrides).data)


def sizes(data):
    return {side: len(examples) for side, examples in data.splits.items()}


@pytest.mark.parametrize("compact", [False, True])
def test_joined_aliases_shorten_queries_and_lose_nothing(corpora, compact):
    overrides = {
        "data.join_aliases": "true",
        "data.compact": str(compact),
        "data.loader": "resident",
    }
    data = Dataset.load(frozen("geo_sql", overrides).data)
    preprocessor = data.preprocessor()
    for pair in data.splits["train"]:
        tokens = preprocessor.instance(pair).tokens
        plain = preprocessor.formalism.tokenize(pair.meaning)
        assert len(tokens) < len(plain)
        assert preprocessor.codec.decode(tokens) == plain


@pytest.mark.parametrize("used", [False, True])
def test_a_corpus_lexicon_links_a_name_that_training_lacks(corpora, used):
    data = Dataset.load(
        frozen("geo_funql", {"data.corpus_lexicon": str(used), "data.loader": "resident"}).data
    )
    assert not any("tacoma" in pair.utterance for pair in data.splits["train"])
    constants = data.preprocessor().readings("tacoma has what population")[0].constants
    assert any("tacoma" in constant for constant in constants.values()) == used


def test_one_file_is_split_three_ways(tmp_path):
    data = load(path=write(tmp_path / "pairs.tsv", PAIRS))
    assert list(sizes(data)) == ["train", "dev", "test"]
    assert sum(sizes(data).values()) == 90
    assert data.preprocessor().formalism.name == "lambda"


def test_a_dev_side_is_made_and_every_test_file_is_a_side(tmp_path):
    tests = write(tmp_path / "a.tsv", PAIRS[80:84]), write(tmp_path / "long.tsv", PAIRS[84:])
    data = load(train=write(tmp_path / "pairs.tsv", PAIRS[:80]), test=",".join(tests))
    assert sizes(data) == {"train": 72, "dev": 8, "test": 4, "test_long": 6}


@pytest.mark.parametrize(
    ("train_on", "sides"), [("train+dev", ["train", "test"]), ("all", ["train"])]
)
def test_a_side_that_is_trained_on_is_no_longer_held_out(tmp_path, train_on, sides):
    data = load(path=write(tmp_path / "pairs.tsv", PAIRS), train_on=train_on)
    assert list(sizes(data)) == sides
    assert sum(sizes(data).values()) == 90


def test_a_malformed_meaning_is_refused_or_counted(tmp_path):
    write(tmp_path / "train.tsv", PAIRS[:80])
    write(tmp_path / "test.tsv", PAIRS[80:], "broken flights\t( flight $0\n")
    with pytest.raises(InputError, match=r"test\.tsv, line 11: .*never closed"):
        load(path=tmp_path)
    assert load(path=tmp_path, skip_bad_rows=True).skipped["test"] == 1


def test_test_pairs_do_not_shape_the_preprocessor_but_do_change_the_fingerprint(tmp_path):
    write(tmp_path / "train.tsv", PAIRS[:80])
    write(tmp_path / "test.tsv", PAIRS[80:])
    before = load(path=tmp_path)
    write(tmp_path / "test.tsv", PAIRS[80:], "flights to Tuvalu\t( to $0 funafuti:ci )\n")
    after = load(path=tmp_path)
    assert after.preprocessor().to_json() == before.preprocessor().to_json()
    assert after.fingerprint() != before.fingerprint()


def test_each_step_has_an_off_switch(tmp_path):
    path = write(tmp_path / "pairs.tsv", PAIRS)
    data = load(path=path, stem=False, lowercase=False, link_entities=False)
    assert data.preprocessor().readings("Flights to Oslo")[0].words == ("Flights", "to", "Oslo")


def test_symbol_sets_that_barely_vary_are_warned_of(tmp_path, caplog):
    data = load(path=write(tmp_path / "pairs.tsv", PAIRS), symbol_pattern="flight")
    checks.warn_of_symbols(data.splits["train"], data.preprocessor())
    assert "barely vary" in caplog.text


def test_only_many_pairs_take_tensorflow_and_only_if_it_is_installed(monkeypatch, caplog):
    pytest.importorskip("tensorflow_datasets")
    settings = frozen("demo:smoke").data
    assert Dataset.load(settings).settings.loader == "resident"
    monkeypatch.setattr(dataset, "_PAIRS_WITHOUT_TFDATA", 10)
    assert Dataset.load(settings).settings.loader == "tfdata"
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    with caplog.at_level("INFO"):
        assert Dataset.load(settings).settings.loader == "resident"
    assert "TensorFlow is not installed" in caplog.text


def test_the_data_pipeline_loads_neither_jax_nor_tensorflow():
    program = "import sys, data_pipeline.corpora.dataset\n"
    program += "assert not {'jax', 'tensorflow', 'ml_collections'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_question_split_sees_through_case_and_a_final_mark(tmp_path):
    rows = (f"{form.format(n)}\tDOCK {n}\n" for n in range(30) for form in ("pier {}", "Pier {}?"))
    (tmp_path / "pairs.tsv").write_text("".join(rows))
    splits = load(path=tmp_path / "pairs.tsv").splits
    assert {e.meaning for e in splits["train"]}.isdisjoint(e.meaning for e in splits["test"])


@pytest.mark.parametrize("link_spans", [False, True])
def test_a_user_chooses_whether_any_span_may_be_a_value(tmp_path, link_spans):
    notes = [f"{verb} the {noun} today" for verb in ("feed", "wash", "sell") for noun in NOUNS]
    path = tmp_path / "notes.tsv"
    path.write_text("".join(f"note down {note}\tnote(text='{note}')\n" for note in notes))
    linker = load(path=path, link_spans=link_spans).preprocessor().utterances.linker
    values = linker.readings(["note", "down", "paint", "the", "old", "blue", "door", "today"])[
        0
    ].constants
    assert ("'paint the old blue door today'" in values.values()) == link_spans
