import pytest

from data_pipeline.values.numerals import numerals


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("zero", 0),
        ("twenty - two", 22),
        ("thirty first", 31),
        ("fifteen hundred", 1500),
        ("two million three hundred thousand and six", 2_300_006),
        ("nineteen eighty four", 1984),
    ],
)
def test_the_longest_run_is_the_whole_number(text, value):
    assert list(numerals(text.split(), 0))[-1] == (len(text.split()), value)


@pytest.mark.parametrize("text", ["one two", "five and six", "first hundred", "ten five"])
def test_neighbouring_numbers_are_not_added(text):
    assert [end for end, _ in numerals(text.split(), 0)] == [1]
