import pytest

from data_pipeline.augment.substitution.spans import find_span, label_words
from data_pipeline.batches.encoding import Instance


def span(words, part, meaning):
    labels = tuple(None if label == "-" else label for label in words.split())
    return find_span(labels, part.split(), meaning.split())


def test_a_span_runs_from_the_first_to_the_last_word_of_its_part():
    assert span("- moon of big - planet -", "big planet", "moon of big planet") == range(3, 6)


@pytest.mark.parametrize("words", ["big moon planet", "moon - -"])
def test_a_part_that_is_scattered_or_unsaid_has_no_span(words):
    assert span(words, "big planet", "moon big planet") is None


def test_a_repeated_symbol_gives_the_part_its_nearest_word():
    meaning = "moon near moon near x0"
    assert span(meaning, "moon near x0", meaning) == range(2, 5)


def test_one_word_for_a_repeated_symbol_belongs_to_neither_use():
    assert span("moon near x0", "near x0", "moon near near x0") is None


def test_untagged_words_join_their_symbol_and_wrong_tags_are_ignored():
    goes = Instance(("the", "goes", "round"), (), ("orbit",), tags=(None, "orbit", None))
    mass = Instance(("the", "mass"), (), ("mass",), tags=("orbit", "mass"))
    assert label_words([goes, mass]) == [(None, "orbit", "orbit"), (None, "mass")]
