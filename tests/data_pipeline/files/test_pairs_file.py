import contextlib
import dataclasses
import errno
import os
import pathlib
import random

import pytest

from data_pipeline.errors import InputError, MeaningError
from data_pipeline.files.pairs_file import MAX_WORDS, read_file, write_splits

TEXTS = {
    "pairs.tsv": 'red boats\tf("a")\nold mills\tg(b)\n',
    "pairs.csv": 'note;text;sql\nKEPT;red boats;"f(a,\nb)"\n;old mills;g(b)\n',
    "pairs.json": '[{"text": "a", "sql": "f", "note": "KEPT"}, {"text": "b", "sql": "g"}]',
    "pairs.jsonl": '{"text": "a", "sql": "f", "note": "KEPT"}\n{"text": "b", "sql": "g"}',
    "pairs.txt": "IN: red boats OUT: f\nIN: old mills OUT: g",
    "pairs.conll": "# KEPT\nred\tB-hue\nboats\tO\n\nold\tO\nmills\tB-kind\n",
    "pairs.yml": "nlu:\n- intent: f\n  examples: |\n    - [red](hue) boats\n    - old mills\n",
    "pairs.src": "red boats\nold mills",
}


def refuse_g(example):
    if "g" in example.meaning:
        raise MeaningError("g is unknown")


def test_a_failed_check_names_the_file_line_and_cause(write):
    with pytest.raises(InputError, match=r"pairs\.txt, line 3: g is unknown.*skip_bad_rows"):
        read_file(write("a b\tf()\n\nc d\tg()")).checked(refuse_g)


def test_each_skipped_row_leaves_one_message(write):
    file = read_file(write("a b\tf()\nc d\tg()\ne\nf g\t"), skip_bad_rows=True)
    file = file.checked(refuse_g, skip_bad_rows=True)
    assert len(file.examples) == 1
    assert [message.split("line ")[1][0] for message in file.skipped] == ["2", "3", "4"]


def test_skipping_every_row_is_refused(write):
    with pytest.raises(InputError, match="Every row is bad"):
        read_file(write("a b\tg()")).checked(refuse_g, skip_bad_rows=True)


def test_the_word_limit_is_exact(pairs):
    assert pairs("a " * MAX_WORDS + "\tf")
    with pytest.raises(InputError, match="line 1: the utterance has more than 256 words"):
        pairs("a " * (MAX_WORDS + 1) + "\tf")


@pytest.mark.parametrize("columns", ["ab", ("a",), ("a", "a"), ("a", "b", "c", "d")])
def test_columns_must_be_two_or_three_names(pairs, columns):
    with pytest.raises(InputError, match=r"data\.columns is"):
        pairs("a\tb\nc\td", columns=columns)


@pytest.mark.parametrize("name", TEXTS)
def test_splits_are_written_in_the_inputs_format(write, tmp_path, name):
    write("f\ng", "pairs.tgt")
    file = read_file(write(TEXTS[name], name))
    first, second = file.examples
    splits = {"train": [dataclasses.replace(first, template="t")], "test": [second]}
    write_splits(file, splits, tmp_path / "out")
    train, test = (tmp_path / "out" / name.replace("pairs", side) for side in splits)
    assert (read_file(train).examples, read_file(test).examples) == ([first], [second])
    assert ("KEPT" in train.read_text()) == ("KEPT" in TEXTS[name])


@pytest.mark.parametrize("name", [name for name in TEXTS if name != "pairs.src"])
def test_a_markdown_fence_around_a_file_changes_nothing(pairs, name):
    assert pairs(f"```text\n{TEXTS[name]}\n```\n", name) == pairs(TEXTS[name], name)


def test_nothing_is_written_if_a_file_would_be_overwritten(write, tmp_path):
    file = read_file(write(TEXTS["pairs.tsv"], "test.tsv"))
    with pytest.raises(InputError, match=r"test\.tsv would be overwritten"):
        write_splits(file, {"train": file.examples, "test": []}, tmp_path)
    assert not (tmp_path / "train.tsv").exists()


def test_a_full_disk_leaves_no_file_and_a_retry_works(write, tmp_path, monkeypatch):
    file, folder = read_file(write(TEXTS["pairs.tsv"], "pairs.tsv")), tmp_path / "out"
    splits = {"train": file.examples[:1], "test": file.examples[1:]}

    def fsync(descriptor):
        if any(folder.glob(".test.tsv.*")):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(InputError, match=r"test\.tsv: No space left.*Make room"):
            write_splits(file, splits, folder)
    assert not list(folder.iterdir())
    written = write_splits(file, splits, folder)
    assert [read_file(path).examples for path in written] == list(splits.values())


@pytest.mark.parametrize("name", TEXTS)
def test_a_damaged_file_gives_pairs_or_our_own_error(write, name):
    rng = random.Random(0)
    write("f\ng", "pairs.tgt")
    for _ in range(200):
        characters = list(TEXTS[name])
        for _ in range(rng.randint(1, 6)):
            start = rng.randrange(len(characters) + 1)
            characters[start : start + rng.choice([0, 1, 20])] = rng.choice('"\t\n,;[]{} 1\\')
        with contextlib.suppress(InputError):
            assert read_file(write("".join(characters), name), skip_bad_rows=True).examples


@pytest.mark.skipif("SEMTAG_DATA" not in os.environ, reason="SEMTAG_DATA is not set")
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("atis_lambda/atis_lambda_train.tsv", 4473),
        ("geo_lambda/geo_anonymous_lambda_train.txt", 600),
        ("geo_lambda/geo_lambda_calculus_train.tsv", 600),
        ("geo_prolog/geo_prolog_test.tsv", 280),
        ("geo_funql/train_template.json", 544),
        ("geo_sql/geography.json", 877),
    ],
)
def test_the_raw_corpora_are_read_whole(name, count):
    path = pathlib.Path(os.environ["SEMTAG_DATA"], name)
    if not path.exists():
        pytest.skip(f"SEMTAG_DATA has no {name}")
    assert len(read_file(path).examples) == count
