import pytest

from data_pipeline import text
from data_pipeline.values import requests


def words(said):
    return [text.folded(piece) for piece in text.pieces(said)]


@pytest.mark.parametrize(
    ("said", "joins"),
    [
        ("brew tea and then sit", ["and then"]),
        ("brew, stir; also sit", [",", "; also"]),
        ("and brew 1,200 cups.", []),
    ],
)
def test_a_join_has_words_on_both_sides_and_is_in_no_number(said, joins):
    pieces = text.pieces(said)
    runs = requests.joins(words(said), [piece[0].isspace() for piece in pieces])
    assert ["".join(pieces[start:end]).strip() for start, end in runs] == joins


def test_only_a_conjunction_and_a_definite_article_put_two_names_in_a_list():
    between = ["and", ", and the", "and a", "near the", ""]
    assert [said for said in between if requests.coordinates(words(said))] == between[:2]


@pytest.mark.parametrize(
    ("said", "position"),
    [("ok so what's brewing", 2), ("do I have tea", 0), ("how about tea", None), ("", None)],
)
def test_a_question_is_told_from_an_order(said, position):
    assert requests.question_opener(words(said)) == position


@pytest.mark.parametrize(
    ("said", "key"),
    [
        ("please don't brew", "not brew"),
        ("no need to brew", "not brew"),
        ("I want to cancel the tea", "cancel"),
        ("remind me to cancel the tea", None),
        ("", None),
    ],
)
def test_only_opening_words_forbid_or_undo(said, key):
    reversal = requests.reversal(words(said))
    assert (reversal and reversal[1]) == key


def test_one_and_may_are_false_values_only_where_they_give_no_value():
    assert requests.false_values(words("may we take that one")) == [0, 4]
    assert requests.false_values(words("in May a table for one")) == []
