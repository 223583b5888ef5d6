import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_pipeline.entities import current_names
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.errors import InputError
from data_pipeline.text import pieces

LISTED = [
    *("kitchen light", "living room lamp", "bedroom lamp", "garage door", "front door"),
    *("hall light", "Mia's night light", "room 13", "Dad", "Mary", "Don", "Daniel", "William"),
    *("Siobhan O'Neill", "Ben Okafor", "José Núñez", "Anne-Marie", "battery", "C++", "客厅灯", 2.5),
]


def resolved(said, listed=LISTED):
    return [match.value for match in CurrentNames.of({"a": listed}).resolve("t", "a", said)]


def found(request, listed=LISTED):
    cut = pieces(request)
    matches = CurrentNames.of({"a": listed}).find("t", "a", cut)
    return [("".join(cut[slice(*m.span)]).strip(), m.value, m.similarity == 1) for m in matches]


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("KITCHEN-LIGHT", "kitchen light"),
        ("livingroom lamp", "living room lamp"),
        ("bed room lamp", "bedroom lamp"),
        ("mias night light", "Mia's night light"),
        ("Siobhan O’Neill", "Siobhan O'Neill"),
        ("jose nunez", "José Núñez"),
        ("anne marie", "Anne-Marie"),
        ("c++", "C++"),
        ("客厅灯", "客厅灯"),
        ("2.5", "2.5"),
    ],
)
def test_case_accents_punctuation_and_spacing_do_not_count(said, value):
    assert found(f"try {said}, please") == [(said, value, True)]
    assert resolved(said) == [value]


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("kitchn light", "kitchen light"),
        ("kitchen lights", "kitchen light"),
        ("kitchen ligth", "kitchen light"),
        ("livingroom lamps", "living room lamp"),
        ("Siobhan ONeil", "Siobhan O'Neill"),
        ("Mia night light", "Mia's night light"),
        ("room thirteen", "room 13"),
        ("batteries", "battery"),
        ("Wiliam", "William"),
    ],
)
def test_a_near_spelling_resolves(said, value):
    assert found(f"try {said}, please") == [(said, value, False)]
    assert resolved(said) == [value]


@pytest.mark.parametrize(
    "said",
    [
        *("garage light", "bathroom lamp", "Dan", "Mark", "room 12", "room 1 3", "room 130"),
        *("front gate", "wall light", "Daniela", "Williams", "Marty", "don't", "C#", "25", ""),
        *("the", "?"),
    ],
)
def test_a_different_name_does_not_resolve(said):
    assert found(f"try {said}") == []
    assert resolved(said) == []


def test_a_text_with_a_word_to_spare_does_not_resolve():
    assert resolved("guest bedroom lamp") == []


def test_a_word_of_one_name_is_no_typo_for_that_of_another():
    assert resolved("Mary Stone", ["Marty Stone", "Mary Jones"]) == []


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("Ben", "Ben Okafor"),
        ("okafor's", "Ben Okafor"),
        ("kitchen", "kitchen light"),
        ("the kitchn", "kitchen light"),
        ("livingroom", "living room lamp"),
        ("the light in the hall", "hall light"),
    ],
)
def test_a_unique_part_resolves(said, value):
    assert resolved(said) == [value]


def test_ties_are_all_returned_and_a_whole_name_beats_a_part():
    assert resolved("door") == ["front door", "garage door"]
    assert resolved("Kirstyn", ["Kirsten", "Kirstin"]) == ["Kirsten", "Kirstin"]
    assert resolved("Ben", ["Ben Li", "Ben"]) == ["Ben"]


def test_a_name_is_found_before_a_possessive_and_inside_a_longer_name():
    assert found("is it Dad's?") == [("Dad", "Dad", True)]
    assert len(found("the guest room lamp", ["room lamp", "guest room lamp"])) == 2


def test_a_synonym_gives_its_value_which_is_a_name_too():
    synonyms = {"my boss": "Ben Okafor", "the chief": "Ben Okafor", "upstairs": 2}
    names = CurrentNames.of({"a": synonyms})
    assert resolved("my boss", synonyms) == resolved("ben okafor", synonyms) == ["Ben Okafor"]
    assert names.has("t", "a", "2")
    assert not names.has("t", "a", "my boss")
    assert not names.has("t", "a", "ben okafor")


def test_the_more_specific_key_wins():
    names = CurrentNames.of({"room": ["a"], "hotel.book.room": [], "ship.to.city": ["b"]})
    assert names.keys == ("room", "hotel.book.room", "ship.to.city")
    assert names.key("hotel.book", "room") == "hotel.book.room"
    assert names.key("clean", "room") == "room"
    assert names.key("ship", "to/city") == "ship.to.city"
    assert names.key("ship", "city") is None
    assert names.find("ship", "city", ["b"]) == names.resolve("hotel.book", "room", "a") == []


def test_no_values_are_falsy():
    assert not CurrentNames.of(None)
    assert not CurrentNames.of({})
    assert CurrentNames.of({"a": []})


def test_equal_content_is_indexed_once_and_a_change_in_place_is_noticed():
    values = {"a": ["one lamp", 1]}
    before = CurrentNames.of(values)
    assert CurrentNames.of({"a": ["one lamp", 1]}) is before
    values["a"][1] = 1.0
    assert CurrentNames.of(values).has("t", "a", "1.0")
    assert not before.has("t", "a", "1.0")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["lamp"], "must be an object"),
        ({3: ["lamp"]}, "the key 3"),
        ({"a": "lamp"}, r"\['a'\].*list of names.*'lamp'"),
        ({"a": ["lamp", None]}, r"\['a'\]` has None"),
        ({"a": [True]}, "has True"),
        ({"a": [float("nan")]}, "has nan"),
        ({"a": {"lamp": ["x"]}}, r"has \['x'\]"),
        ({"a": [" "]}, "has ' '"),
        ({"a": ["x" * 201]}, "200 characters"),
        ({"a": ["x"] * (current_names.MOST_NAMES + 1)}, "at most 100,000"),
    ],
)
def test_bad_values_are_named(values, message):
    with pytest.raises(InputError, match=message):
        CurrentNames.of(values)


@settings(deadline=None)
@given(st.lists(st.text(max_size=12).filter(str.strip), max_size=4), st.text(max_size=20))
def test_no_text_raises_and_every_match_is_listed(listed, request):
    for said in (request, *listed):
        assert {value for _, value, _ in found(said, listed)} <= set(listed)
        assert set(resolved(said, listed)) <= set(listed)
