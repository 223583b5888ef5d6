import pytest

from data_pipeline.errors import InputError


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
