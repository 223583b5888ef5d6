import json

import pytest

from data_pipeline.errors import InputError
from data_pipeline.files.folders import locate
from data_pipeline.files.pairs_file import read_file, write_splits


def test_in_out_lines_are_read(pairs):
    text = "IN: hop, twice OUT: HOP HOP\n\nIN: wake me OUT: [IN:ALARM ]"
    assert pairs(text) == [("hop, twice", "HOP HOP"), ("wake me", "[IN:ALARM ]")]


@pytest.mark.parametrize("line", ["IN: hop", "IN: hop OUT: HOPIN: sit OUT: SIT"])
def test_a_line_that_is_not_one_pair_is_named(pairs, line):
    with pytest.raises(InputError, match="line 2: the line is not one pair"):
        pairs(f"IN: sit OUT: SIT\n{line}\n")


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("a.src", "a.tgt"),
        ("src-train.txt", "tgt-train.txt"),
        ("a.word-predicate.word", "a.word-predicate.predicate"),
    ],
)
def test_either_parallel_file_names_the_pair(write, pairs, source, target):
    write("HOP\n\nSIT", target)
    assert pairs("hop\n\nsit\n\n", source) == [("hop", "HOP"), ("sit", "SIT")]
    assert pairs("HOP\n\nSIT", target) == [("hop", "HOP"), ("sit", "SIT")]


@pytest.mark.parametrize(
    ("meanings", "message"),
    [("HOP\n", r"has 2 lines but .*a\.tgt has 1"), ("\nSIT\n", "line 1: the meaning is empty")],
)
def test_parallel_files_out_of_step_are_refused(write, pairs, meanings, message):
    write(meanings, "a.tgt")
    with pytest.raises(InputError, match=message):
        pairs("hop\nsit\n", "a.src")


@pytest.fixture
def tagged(write):
    write("O B-tea\nO\n", "seq.out")
    write("brew\nstop\n", "label")
    return write("brew mint\nhalt\n", "seq.in")


def test_seq_in_is_read_with_its_tags_and_intents(tagged):
    examples = read_file(locate(tagged.parent)["train"]).examples
    assert [(example.utterance, json.loads(example.meaning)) for example in examples] == [
        ("brew mint", {"intent": "brew", "slots": {"tea": "mint"}}),
        ("halt", {"intent": "stop", "slots": {}}),
    ]


def test_a_split_of_seq_in_has_a_folder_for_each_side(tagged, tmp_path):
    file = read_file(tagged)
    sides = {"train": file.examples[:1], "test": file.examples[1:]}
    write_splits(file, sides, tmp_path / "out")
    found = locate(tmp_path / "out")
    assert {side: read_file(path).examples for side, path in found.items()} == sides


def test_intents_out_of_step_are_refused(tagged, write):
    write("brew\n", "label")
    with pytest.raises(InputError, match=r"has 2 lines but .*label has 1"):
        read_file(tagged)
