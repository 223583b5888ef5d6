import json

import pytest

from data_pipeline.errors import InputError
from data_pipeline.files.pairs_file import read_file, write_splits


def entry(table, side, *labels):
    sentences = [
        {"text": f"{table} {number} in town0", "question-split": label, "variables": {"town0": "Y"}}
        for number, label in enumerate(labels)
    ]
    sql = f'SELECT name FROM {table} WHERE town = "town0" ;'
    return {"sql": [sql], "query-split": side, "sentences": sentences, "variables": []}


@pytest.fixture
def path(write):
    entries = [entry("boats", "train", "test", "train"), entry("mills", "test", "train", "exclude")]
    return write(json.dumps(entries), "pairs.json")


def sizes(splits):
    return {side: len(examples) for side, examples in splits.items()}


def test_the_files_own_splits_are_kept_and_exclusions_counted(path):
    file = read_file(path)
    assert (sizes(file.splits), file.left_out["row"]) == ({"train": 2, "test": 1}, 1)
    assert len(read_file(path, split="query").splits["train"]) == 2


def test_training_needs_a_train_side(path, write):
    assert read_file(path).training_splits() == read_file(path).splits
    file = read_file(write(json.dumps([entry("boats", "dev", "dev", "test")]), "held.json"))
    with pytest.raises(InputError, match=r"held\.json has only dev and test questions"):
        file.training_splits()


def test_skipped_rows_are_counted_by_side(path):
    def check(example):
        if example.utterance.startswith("boats 0"):
            raise InputError("no")

    file = read_file(path).checked(check, skip_bad_rows=True)
    assert sizes(file.splits) == {"train": 2}
    assert (file.count_skipped("train"), file.count_skipped("test")) == (0, 1)


def test_written_sentences_are_labelled_with_their_new_side(path, tmp_path):
    file = read_file(path)
    (written,) = write_splits(file, {"dev": file.examples}, tmp_path)
    assert len(json.loads(written.read_text())) == 2
    for split in ("query", "question"):
        assert read_file(written, split=split).splits == {"dev": file.examples}
