import pytest

from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.entities import learn_linker, markers
from data_pipeline.example import Example
from data_pipeline.formalisms import LambdaCalculus, Sql, Terms, Tokens, tree

TEMPLATES = [
    (LambdaCalculus(), "( seats $0 {} )"),
    (Terms(), "seats(planeid({}))"),
    (Sql(), "SELECT seats FROM plane WHERE model = '{}'"),
    (Sql(), "SELECT seats FROM plane WHERE model = {}"),
    (Tokens(), "SEATS {}"),
]


def found(formalism, template, names):
    examples = [Example(f"seats of {name}", template.format(name)) for name in names]
    preprocessor = Preprocessor(markers.declared(formalism, examples))
    return {word for example in examples for _, word in preprocessor.instance(example).markers}


@pytest.mark.parametrize(("formalism", "template"), TEMPLATES)
def test_a_word_is_a_marker_by_its_use_and_not_by_its_spelling(formalism, template):
    assert found(formalism, template, ["jet0", "jet0", "jet1"]) == {"jet0", "jet1"}
    assert found(formalism, template, ["jet0", "jet3", "jet7", "abc1"]) == set()


def test_numbered_columns_stay_columns():
    examples = [Example("show id0 and name10", "SELECT id0, name10 FROM t WHERE id1 = id0")]
    meaning = markers.declared(Sql(), examples).parse(examples[0].meaning)
    assert tree.symbols(meaning) == ["id0", "name10", "id1"]


def test_a_corpus_may_list_its_markers():
    examples = [Example("to city1", "( to city1 )", entities=(("city1", "Oslo"),))]
    assert markers.declared(LambdaCalculus(), examples).marker("city1").kind == "city"


@pytest.mark.parametrize(("formalism", "template"), TEMPLATES)
def test_a_marker_may_have_any_number(formalism, template):
    assert found(formalism, template, ["jet0", "jet0", "jet12"]) == {"jet0", "jet12"}


def city_linker(cities):
    pairs = [(["to", city], Terms().parse(f"to(cityid({city}))")) for city in cities]
    return learn_linker(pairs, Terms())


def test_the_eleventh_entity_of_a_kind_is_a_marker_like_the_first():
    cities = [f"{letter}ville" for letter in "abcdefghijkl"]
    linker = city_linker(cities)
    meaning = Terms().parse(f"to({', '.join(f'cityid({city})' for city in cities)})")
    reading, marked = linker.anonymize(cities, meaning)
    formalism = markers.declared(Terms(), [], linker.prefixes.values())
    parsed = formalism.parse(formalism.write(tree.tokens(marked)))
    assert reading.words == tuple(f"city{number}" for number in range(12))
    assert [leaf.is_marker for leaf in tree.entities(parsed)] == [True] * 12


def test_a_linker_makes_no_marker_that_a_training_name_could_be_taken_for():
    assert city_linker(["oslo", "lima", "city17"]).prefixes == {"city": "city_"}


def test_a_code_in_a_question_neither_takes_a_prefix_nor_passes_for_a_marker():
    pairs = [(["fare", "city57", "to", c], Terms().parse(f"to(cityid({c}))")) for c in ("ys", "ur")]
    assert learn_linker(pairs, Terms()).prefixes == {"city": "city"}
    assert list(markers.positions(["city57", "to", "city0"])) == [2]
