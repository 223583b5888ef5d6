import random

import pytest

from data_pipeline.formalisms.spelled_names import SpelledNames

CODEC = SpelledNames(r"(city|state_name)\d")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("' port vila '", ["port", "vila"]),
        ("'Port Vila'", ["Port", "Vila"]),
        ('"St. Ives"', ["St.", "Ives"]),
        ("'O''Hara'", ["O'Hara"]),
    ],
)
def test_a_name_becomes_the_words_of_a_question_between_brackets(name, words):
    before, opener, *inside, closer = encoded = CODEC.encode(["f", name])
    assert (before, inside, closer) == ("f", words, CODEC.brackets[opener])
    assert CODEC.decode(encoded) == ["f", name]


@pytest.mark.parametrize(
    "token",
    ["'city0'", '"state_name0"', "' city0 '", "'a  b'", "' a'", r"'a\'b'", "'%a%'", "''", "'", "a"],
)
def test_markers_and_names_that_words_would_not_restore_stay_whole(token):
    assert CODEC.encode([token]) == [token]


def test_any_tokens_are_restored():
    rng = random.Random(0)
    for _ in range(500):
        tokens = ["".join(rng.choices("''\"  ab\\-", k=rng.randrange(6))) for _ in range(3)]
        assert CODEC.decode(CODEC.encode(tokens)) == tokens


def test_unmatched_quotes_are_left_as_they_are():
    opener, word, closer = CODEC.encode(["'a'"])
    tokens = [closer, opener, opener, word, closer, closer, opener]
    assert CODEC.decode(tokens) == [closer, opener, "'a'", closer, opener]
