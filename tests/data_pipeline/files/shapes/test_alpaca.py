import pytest

from data_pipeline import InputError

QUESTIONS = ["how many teas", "list the teas"]


def rows(instructions, inputs):
    return [
        {"instruction": instruction, "input": given, "output": "SELECT 1"}
        for instruction, given in zip(instructions, inputs, strict=True)
    ]


@pytest.mark.parametrize(
    ("instructions", "inputs"),
    [
        (QUESTIONS, ["", ""]),
        (QUESTIONS, ["CREATE TABLE tea (a text)", "CREATE TABLE teas (b text)"]),
        (QUESTIONS, ["Tables: tea"] * 2),
        (["Write SQL."] * 2, QUESTIONS),
    ],
)
def test_the_utterance_is_the_field_that_is_not_context(read_rows, instructions, inputs):
    examples = read_rows(*rows(instructions, inputs)).examples
    assert [example.utterance for example in examples] == QUESTIONS


def test_if_both_fields_vary_the_user_chooses(read_rows):
    both = rows(QUESTIONS, ["in Oslo", "in Rio"])
    with pytest.raises(InputError, match=r"Alpaca.*data\.columns"):
        read_rows(*both)
    assert read_rows(*both, columns=("input", "output")).examples[0].utterance == "in Oslo"
