import pytest

from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.entities import markers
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
