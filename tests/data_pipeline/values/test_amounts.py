import pytest

from data_pipeline.values import Reader, conversions


@pytest.mark.parametrize(
    ("said", "number"),
    [
        ("two dozen", "24"),
        ("3 dozen", "36"),
        ("half a dozen", "6"),
        ("a half-dozen", "6"),
        ("a dozen and a half", "18"),
        ("two and a half dozen", "30"),
        ("a million and a half", "1500000"),
        ("a thousand and a half", "1500"),
        ("$2 million and a half", "2500000"),
        ("one and a half million euros", "1500000"),
        ("three quarters of a million", "750000"),
        ("minus half a million", "-500000"),
        ("100 and a half", "100.5"),
        ("1 000 dollars", "1000"),
        ("1 500 dollars", "1500"),
        ("$12 500", "12500"),
        ("1 250 000", "1250000"),
        ("5\u202f100", "5100"),
        ("1 234,50 €", "1234.50"),
        ("5k", "5000"),
        ("minus 5", "-5"),
        ("-5", "-5"),
        ("21.5", "21.5"),
    ],
)
def test_an_amount_is_read_whole(whole_values, said, number):
    assert whole_values(f"send {said} to Ana.", "number") == {said: number}
    assert conversions(said)["number"] == number


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("5-10 boats", ["5", "10"]),
        ("5 - 10 boats", ["5", "10"]),
        ("5%-9%", ["5", "9"]),
        ("nine minus four", ["9", "4"]),
        ("5 100 dollar bills", ["5", "100"]),
        ("sizes 100 200 300", ["100", "200", "300"]),
        ("on May 3 500 dollars", ["500"]),
        ("at 7:30 500 dollars", ["500"]),
    ],
)
def test_neighbouring_numbers_stay_apart(whole_values, text, numbers):
    assert list(whole_values(text, "number").values()) == numbers


@pytest.mark.parametrize("text", ["dozens", "a few dozen", "half", "a quarter", "3rd quarter"])
def test_a_vague_amount_has_no_value(text):
    assert conversions(text) == {}


def test_the_pairs_show_that_spaces_group_thousands():
    assert Reader.learn([("over 2 300", "f(2300)")]).conversions("5 100")["number"] == "5100"
    assert Reader.learn([("take 2 300", "f(2, 300)")]).conversions("5 100") == {}
