import json

import pytest

from data_pipeline import DataSettings, formalisms
from data_pipeline.batches import Preprocessor
from data_pipeline.entities import Raw
from data_pipeline.example import Example
from data_pipeline.formalisms import Calls, Json, LambdaCalculus, Sql, Terms
from data_pipeline.text import Span
from semtag_jax import Parse
from semtag_jax.serving.page import highlights

PIZZA = "with ham and no onions"
BRACKETS = "(ORDER with (TOPPING ham ) and no (NOT (TOPPING onions ) ) )"
LAMBDA = "( lambda $0 e ( and ( on $0 ham:t ) ( not ( on $0 onions:t ) ) ) )"
TOPPINGS = [{"kind": "ham"}, {"kind": "onions", "wanted": False}]


def shown(question, meaning, formalism, spans=(), tags=None, preprocessor=None):
    """Returns the (text, label) of the marks on the question, and of those on the meaning."""
    words = tuple(question.split())
    placed = [Span(role, s, question.index(s), question.index(s) + len(s)) for s, role in spans]
    tagged = tuple((tags or {}).get(word) for word in words)
    parse = Parse(meaning, words, tagged, spans=tuple(placed))
    preprocessor = preprocessor or Preprocessor(formalism.fit([meaning]))
    marks, pieces = highlights.of(question, parse, preprocessor)
    assert "".join(text for text, _ in pieces).replace("\n", " ") == meaning
    return [(question[a:b], label) for a, b, label in marks], [p for p in pieces if p[1]]


@pytest.mark.parametrize(
    ("formalism", "meaning", "ham", "onions"),
    [
        (formalisms.detect([BRACKETS]), BRACKETS, "TOPPING", "NOT › TOPPING"),
        (Calls(), 'order(top=["ham", no(top="onions")])', "top", "top › no"),
        (Calls(), 'order(top="ham", without="onions")', "top", "without"),
        (
            Json(),
            json.dumps({"name": "order", "arguments": {"top": TOPPINGS}}),
            "top › kind",
            "top › kind (wanted: false)",
        ),
        (Sql(), "SELECT a FROM p WHERE top = 'ham' AND top != 'onions'", "top", "top (negated)"),
        (Sql(), "SELECT a FROM p WHERE b NOT IN ('onions') OR b = 'ham'", "b", "b (negated)"),
        (LambdaCalculus(), LAMBDA, "on", "on (negated)"),
        (Terms(), "and(topid(ham),not(topid(onions)))", "topid", "topid (negated)"),
    ],
)
def test_a_negated_value_has_another_label(formalism, meaning, ham, onions):
    marks, pieces = shown(PIZZA, meaning, formalism)
    assert marks == [("ham", ham), ("onions", onions)]
    assert [label for text, label in pieces if "onions" in text] == [onions]


def test_computed_values_go_to_their_words_in_order():
    meaning = 'wake(at="07:00", note="gym"); wake(at="20:00")'
    spans = [("seven", "at"), ("8 pm", "at")]
    marks, pieces = shown("gym at seven and at 8 pm", meaning, Calls(), spans)
    assert marks == [("gym", "note"), ("seven", "at"), ("8 pm", "at")]
    assert [text for text, label in pieces if label == "at"] == ["at", '"07:00"', "at", '"20:00"']


def test_a_constant_goes_to_the_word_that_stood_for_it_in_training():
    sizes = {"big": "LARGE", "tiny": "SMALL"}
    pairs = [
        Example(f"a {word} {drink}", f'brew(size="{size}")')
        for word, size in sizes.items()
        for drink in ("tea", "latte", "cocoa", "chai")
    ]
    learned = Preprocessor.learn(pairs, Calls(), Raw(), DataSettings())
    marks, _ = shown("a big mocha", 'brew(size="LARGE")', None, preprocessor=learned)
    assert marks == [("big", "size")]


def test_a_tag_with_a_keyword_holds_only_in_its_own_clause():
    meaning = (
        "SELECT name, SUM(fare) FROM trips WHERE name != 'Gull' "
        "AND day BETWEEN '2031-03-01' AND '2031-03-31' ORDER BY 2 DESC"
    )
    fare, name, day = "select:SUM(trips.fare)", "where:trips.name", "where:trips.day"
    tags = {"top": "order:MEASURE", "takings": fare, "except": name}
    spans = [("Gull", name), ("March", day)]
    marks, pieces = shown("top takings in March except Gull", meaning, Sql(), spans, tags)
    name += " (negated)"
    assert marks[-2:] == [("except", name), ("Gull", name)]
    assert pieces == [
        *[("SUM", fare), ("fare", fare), ("name", name), ("'Gull'", name)],
        *[("day", day), ("'2031-03-01'", day), ("'2031-03-31'", day), ("ORDER", "order:MEASURE")],
    ]


def test_a_malformed_meaning_leaves_the_marks_on_the_question():
    tags = {"ring": "call"}
    found = shown("ring Ana", 'call(who="Ana"', Calls(), [("Ana", "who")], tags)
    assert found == ([("ring", "call"), ("Ana", "who")], [])
