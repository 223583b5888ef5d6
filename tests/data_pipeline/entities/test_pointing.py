import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_pipeline.example import Example
from data_pipeline.formalisms import tree

TASKS = [
    "call the vet", "buy milk", "water the ferns on the porch", "book a table for lunch",
    "send Ana the slides", "pay rent", "take out the bins", "renew my passport", "stretch",
    "ask about the invoice", "pick up a parcel", "go to the gym",
]  # fmt: skip
PLACES = ["Oban", "Kesh", "Port Ellen", "Brin", "Tarbert"]
SAYINGS = ["remind me to {0} when I reach {1}", "in {1}, remind me to {0}", "note for {1}: {0}"]
NOTATIONS = {
    "sql": "INSERT INTO note (task, place, level) VALUES ('{}', '{}', '{}')",
    "filter": "SELECT id FROM note WHERE task = '{}' AND place = '{}' AND level = '{}'",
    "terms": "remind('{}', placeid('{}'), levelid('{}'))",
    "tokens": 'REMIND "{}" AT "{}" LEVEL "{}"',
}


@pytest.fixture(scope="module", params=NOTATIONS)
def notes(request, prepare):
    rows = []
    for n, (task, saying) in enumerate(itertools.product(TASKS, SAYINGS)):
        place, (lead, level) = PLACES[n % 5], [("", "normal"), ("urgently ", "high")][n % 4 == 0]
        meaning = NOTATIONS[request.param].format(task, place, level)
        rows.append((lead + saying.format(task, place), meaning))
    return prepare(rows), rows


@pytest.mark.parametrize("saying", SAYINGS)
@pytest.mark.parametrize(
    "task",
    [
        "descale the Gaggia",
        "buy milk for the  kittens",
        "email O'Neil re: Q3 (draft #2) and the budget",
        "book a parcel",
        "call the vets",
    ],
)
def test_a_new_value_is_pointed_at_exactly_as_typed(notes, saying, task):
    preprocessor, question = notes[0], saying.format(task, "Ullapool")
    reading = preprocessor.readings(question)[0]
    assert {span.text for span in reading.spans.values()} == {task, "Ullapool"}
    for token, span in reading.spans.items():
        assert question[span.start : span.end] == span.text
        like = tree.entities(preprocessor.parse(notes[1][0][1]))[0]
        assert reading.constants[token] == preprocessor.formalism.constant(span.text, like)


@pytest.mark.parametrize(
    ("said", "name"),
    [('"Bo Quill"', "'Bo Quill'"), ("“Zed Vane”", "'Zed Vane'"), ("Jun O’Hara", "'Jun O''Hara'")],
)
def test_a_name_loses_its_quotes_and_keeps_its_known_spelling(prepare, said, name):
    names = ["Bo Quill", "Jun O'Hara", "Ada Lund", "Eli Roth", "Mia Sand", "Kai Berg"]
    query = "SELECT city FROM guest WHERE name = '{}'".format
    rows = [(f"where does {n} live", query(n.replace("'", "''"))) for n in names]
    reading = prepare(rows).readings(f"where does {said} live")[0]
    assert list(reading.constants.values()) == [name]
    assert [span.text for span in reading.spans.values()] == [said.strip('"“”')]


def test_a_word_that_training_has_once_outside_a_value_is_no_name(prepare):
    rows = [
        (f"{verb} the {name} ferry", f"ferry(portid('{name}'))")
        for verb, name in itertools.product(["show", "find", "list"], map(str.lower, PLACES))
    ]
    preprocessor = prepare([*rows, ("show the last ferry", "last(ferry(all))")])
    assert not preprocessor.readings("find the last ferry")[0].constants
    reading = preprocessor.readings("find the mallaig ferry")[0]
    assert list(reading.constants.values()) == ["'mallaig'"]


@pytest.mark.parametrize("name", ["Oban", "Ullapool", "Loch Maddy"])
def test_a_plain_word_does_not_join_a_name_where_names_have_capitals(prepare, name):
    rows = [
        (f"{verb} ferries to {place}", f"ferry(portid('{place}'))")
        for verb, place in itertools.product(["show", "find", "list"], PLACES)
    ]
    reading = prepare(rows).readings(f"find ferries to {name} thanks")[0]
    assert list(reading.constants.values()) == [f"'{name}'"]


def test_a_value_that_is_not_spoken_stays_with_the_parser(notes):
    preprocessor, rows = notes
    assert any("normal" in token for token in preprocessor.instance(Example(*rows[1])).tokens)


def test_a_value_keeps_the_final_mark_if_training_values_do(prepare):
    texts = ["are you up?", "on my way", "well done!", "lunch at one?", "see you soon."]
    preprocessor = prepare([(f"say {said}", f'SAY "{said}"') for said in texts])
    assert list(preprocessor.readings("say who won?")[0].constants.values()) == ['"who won?"']


@settings(max_examples=25)
@given(st.text("\"'\\\n\t\0();-%, a", min_size=1, max_size=8))
def test_no_words_change_the_structure_of_a_meaning(notes, marks):
    preprocessor, rows = notes
    taught = preprocessor.instance(Example(*rows[3]))
    before = preprocessor.parse(rows[3][1])
    for reading in preprocessor.readings(SAYINGS[0].format(f"fix{marks}it", "Oban")):
        after = preprocessor.parse(preprocessor.write(taught.tokens, reading.constants))
        assert len(tree.tokens(after)) == len(tree.tokens(before))
        if f"fix{marks}it" in (span.text for span in reading.spans.values()):
            assert f"fix{marks}it" in (leaf.phrase for leaf in tree.entities(after))
