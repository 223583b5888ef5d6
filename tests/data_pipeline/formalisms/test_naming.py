import json

import pytest

from data_pipeline import DataSettings
from data_pipeline.batches import Preprocessor
from data_pipeline.entities import Raw
from data_pipeline.example import Example
from data_pipeline.formalisms import detect, tree

JOIN = "SELECT {1}.id FROM {0} AS {1} JOIN {2} AS {3} ON {1}.id = {3}.id"
NUMBERED = [JOIN.format("moon", "T1", "ring", "T2"), JOIN.format("ring", "T1", "moon", "T2")]
INITIALS = [JOIN.format("moon", "m", "ring", "r"), JOIN.format("ring", "r", "moon", "m")]


def learn(meanings):
    train = [Example("which", meaning) for meaning in meanings]
    return Preprocessor.learn(train, detect(meanings), Raw(), DataSettings())


def printed(preprocessor, meaning):
    canonical = preprocessor.instance(Example("which", meaning)).meaning
    return preprocessor.formalism.write(tree.tokens(preprocessor.named(canonical)))


@pytest.mark.parametrize(
    "meanings",
    [
        ["( get ( lambda s ( var s ) ) )", "( or ( lambda s ( var s ) ) ( lambda s ( not s ) ) )"],
        ["( lambda x ( exists y ( near x y ) ) )", "( count x ( lake x ) )"],
        ["answer(X, (lake(X), near(X, Y)))"],
        INITIALS,
        [query.replace("T1", "t1").replace("T2", "t2") for query in NUMBERED],
        [*NUMBERED, " UNION ".join(NUMBERED)],
        ["SELECT MAX(m.id) AS top FROM moon m", "SELECT MIN(m.id) AS low FROM moon m"],
    ],
)
def test_variables_are_printed_as_the_corpus_writes_them(meanings):
    preprocessor = Preprocessor.from_json(json.loads(json.dumps(learn(meanings).to_json())))
    assert [printed(preprocessor, meaning) for meaning in meanings] == meanings


def test_names_that_would_clash_stay_canonical():
    preprocessor = learn(["( or ( lambda s ( var s ) ) ( lambda s ( not s ) ) )"])
    nested = "( lambda $0 ( lambda $1 ( near $0 $1 ) ) )"
    assert printed(preprocessor, nested) == nested


def test_a_preprocessor_that_saved_no_names_prints_canonical_ones():
    saved = learn(INITIALS).to_json()
    del saved["variable_names"]
    assert printed(Preprocessor.from_json(saved), INITIALS[0]) == NUMBERED[0]
