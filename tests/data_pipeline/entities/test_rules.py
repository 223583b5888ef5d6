import pytest

from data_pipeline.entities import rules
from data_pipeline.text import tokenize
from data_pipeline.values import Reader


def values(text, rule, vocabulary=()):
    """Returns what a rule makes of the whole text."""
    words = tokenize(text)
    found = rules.matches(words, vocabulary, Reader())
    return {m.value for m in found if m.rule == rule and m.span == (0, len(words))}


@pytest.mark.parametrize(
    ("text", "value"),
    [("1,250", "1250"), ("-2.5", "-2.5"), ("3rd", "3"), ("$40", "40"), ("forty euros", "40")],
)
def test_numbers_are_read(text, value):
    assert values(text, "number") == {value}


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("5 pm", {"17:00"}),
        ("530PM", {"17:30"}),
        ("5:30 p.m.", {"17:30"}),
        ("12am", {"00:00"}),
        ("noon", {"12:00"}),
        ("1845", {"18:45"}),
        ("seven forty five in the evening", {"19:45"}),
        ("11 at night", {"23:00"}),
        ("six o’clock", {"06:00", "18:00"}),
        ("5:75", set()),
    ],
)
def test_times_are_read_in_every_way_that_they_allow(text, times):
    assert values(text, "time 09:30") == times


@pytest.mark.parametrize("text", ['"Dust, Again"', "'Dust, Again'", "“Dust, Again”"])
def test_quoted_text_is_taken_as_typed(text):
    assert values(text, "quoted") == {"Dust, Again"}


def test_a_name_needs_a_word_that_training_lacked():
    assert values("Port Ellen", "name", {"port"}) == {"Port Ellen"}
    assert not values("Port Ellen", "name", {"port", "ellen"})
