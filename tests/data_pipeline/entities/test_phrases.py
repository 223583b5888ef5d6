import pytest

from data_pipeline.entities import phrases


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("St. Ives", "st_ives"),
        ("Sundays", "sunday's"),
        ("Hull, U.K.", "hull uk"),
        ("ZX/81", "zx81"),
        ("O’Neil", "oneil"),
        ("Stoke-on-Trent", "stoke on trent"),
    ],
)
def test_spellings_of_one_phrase_share_a_key(one, other):
    assert phrases.phrase_key(one) == phrases.phrase_key(other)


@pytest.mark.parametrize(("one", "other"), [("2.5", "25"), ("-3", "3"), ("C++", "C"), ("us", "u")])
def test_different_phrases_keep_apart(one, other):
    assert phrases.phrase_key(one) != phrases.phrase_key(other)


def test_a_span_may_hold_a_comma_but_not_end_with_one():
    assert dict(phrases.spans(["a", ",", "b"], 2)) == {(0, 1): "a", (0, 3): "a b", (2, 3): "b"}
