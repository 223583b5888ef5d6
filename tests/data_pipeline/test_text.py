import pytest

from data_pipeline.text import Normalizer, Words, find_phrase, join, tokenize


@pytest.mark.parametrize(
    ("utterance", "words"),
    [
        ("I'd sail at 5 o'clock.", "I'd sail at 5 o'clock ."),
        ("St. Ives, 5:30 p.m.?", "St. Ives , 5:30 p.m. ?"),
        ("the last. the first.", "the last . the first ."),
        ("ci0 to state_name12", "ci0 to state_name12"),
        ("under $1,250.50 or -3", "under $ 1,250.50 or -3"),
        ("one-way on 2031-04-09", "one - way on 2031-04-09"),
        ("""named "O'Neil" or 'Bo'""", """named " O'Neil " or ' Bo '"""),
        ("who 's there", "who 's there"),
        ("去ci0的船？", "去 ci0 的 船 ？"),
        ("दिल्ली कहाँ है", "दिल्ली कहाँ है"),
        ("Где Тверь?", "Где Тверь ?"),
        ("cafe\u0301", "café"),
        (" \t\u200b", ""),
    ],
)
def test_utterances_fall_into_words(utterance, words):
    assert tokenize(utterance) == words.split()


@pytest.mark.parametrize(
    ("normalizer", "expected"),
    [
        (Normalizer(), "ferri"),
        (Normalizer(stem=False), "ferries"),
        (Normalizer(lowercase=False), "Ferri"),
        (Normalizer(lowercase=False, stem=False), "Ferries"),
    ],
)
def test_lower_casing_and_stemming_switch_off_separately(normalizer, expected):
    assert normalizer("Ferries") == expected


def test_words_outside_ascii_are_not_stemmed():
    assert [Normalizer()(word) for word in ("Städtes", "Реки")] == ["städtes", "реки"]


def test_a_curly_apostrophe_reads_as_a_straight_one():
    assert Normalizer()("I’d") == "i'd"


def test_stems_are_those_of_the_corpora_and_not_of_later_snowball_rules():
    stems = map(Normalizer(), ["evening", "international"])
    assert list(stems) == ["even", "intern"]


@pytest.mark.parametrize("text", ["Jean-Luc O'Neil, Jr. (retired)", "$5 off!", "北京大学", "a -3"])
def test_joining_undoes_tokenising(text):
    assert join(tokenize(text)) == text


def test_words_know_their_characters_however_accents_are_encoded():
    words = Words.of("un cafe\u0301  cr\u00e8me")
    assert words.offsets == ((0, 2), (3, 8), (10, 15))


def test_a_phrase_may_overlap_itself_and_an_empty_one_is_nowhere():
    assert find_phrase(["a", "a"], ("a", "a", "a")) == [(0, 2), (1, 3)]
    assert find_phrase([], ["a"]) == []
