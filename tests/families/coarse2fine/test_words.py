import pytest

from semtag_jax.families.coarse2fine.words import header_words, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2.07m, 3-1", "2.07 m , 3 - 1"),
        ("May 3,1990 or 12,500.", "may 3 , 1990 or 12,500 ."),
        ("चाँद का\u200bनाम", "चाँद का नाम"),
        ("木星 km²", "木 星 km 2"),
    ],
)
def test_words_are_runs_of_letters_numbers_and_single_marks(text, expected):
    assert words(text) == tuple(expected.split())


def test_a_header_has_the_words_that_a_question_would():
    assert header_words('"Área_Total (km²)"') == words("área total (KM²)")
    assert header_words('"_"') == ("column",)
