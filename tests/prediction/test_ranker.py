import dataclasses

import numpy as np
import pytest

from data_pipeline.batches.encoding import Vocabularies
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.entities import Reading
from data_pipeline.entities.utterances import Preprocessed
from data_pipeline.example import Example
from data_pipeline.formalisms import LambdaCalculus, Sql, Tokens, tree
from data_pipeline.schemas import Schema
from data_pipeline.table import Table
from semtag_jax import Parse
from semtag_jax.config.settings import DecodeSettings
from semtag_jax.families.predictor import Candidate
from semtag_jax.prediction.context import ParseInContext
from semtag_jax.prediction.counts import CountModel
from semtag_jax.prediction.ranker import Ranker, _by_their_rows
from semtag_jax.prediction.ranker_models import RankerModels

RIGHT = "SELECT age FROM pet WHERE name = 'name0'"
IGNORES_THE_NAME = "SELECT age FROM pet"
IGNORES_THE_TAG = "SELECT name FROM pet WHERE name = 'name0'"
NO_SUCH_COLUMN = "SELECT age FROM shop WHERE name = 'name0'"
ANOTHER_OPERATOR = "SELECT age FROM pet WHERE name > 'name0'"
MALFORMED = "SELECT age FROM WHERE"
WORDS = ("age", "name0")

PREPROCESSOR = Preprocessor(Sql(marker_pattern=r"(name)\d"), Preprocessed())
TRAIN = [
    PREPROCESSOR.instance(Example(utterance, meaning))
    for utterance, meaning in [
        ("age name0", RIGHT),
        ("shop age name0", NO_SUCH_COLUMN),
        ("age after name0", ANOTHER_OPERATOR),
    ]
]
VOCABULARIES = Vocabularies.of(TRAIN)


def best(*meanings, rerank=True, count_model=False):
    """Each meaning is a little less probable than the one before."""
    schema = Schema({"pet": ["age", "name"], "shop": ["name"]})
    models = RankerModels.from_json(
        RankerModels(schema=schema, count_model=CountModel.learn(TRAIN * 5)).to_json()
    )
    settings = DecodeSettings(rerank=rerank, count_model=count_model, length_penalty=0)
    ranker = Ranker(settings, PREPROCESSOR, VOCABULARIES, models)
    tag_probs = np.eye(len(VOCABULARIES.symbols))[VOCABULARIES.symbols.encode(["age", "name"])]
    beam = [
        Candidate(Sql().tokenize(meaning), -1.0 - place) for place, meaning in enumerate(meanings)
    ]
    parses = ranker.unranked(
        [(Reading(WORDS, WORDS, {}, 0.0), [c._replace(tag_probs=tag_probs) for c in beam])]
    )
    return ranker.best(parses, count=2)


@pytest.mark.parametrize("wrong", [IGNORES_THE_NAME, IGNORES_THE_TAG, NO_SUCH_COLUMN, MALFORMED])
def test_a_checked_search_passes_over_a_more_probable_wrong_candidate(wrong):
    assert best(wrong, RIGHT).meaning == RIGHT
    assert best(wrong, RIGHT, rerank=False).meaning == wrong


def test_the_count_model_notices_a_token_that_is_no_symbol_and_that_no_word_asked_for():
    assert best(ANOTHER_OPERATOR, RIGHT).meaning == ANOTHER_OPERATOR
    assert best(ANOTHER_OPERATOR, RIGHT, count_model=True).meaning == RIGHT


def test_a_copied_word_that_training_lacks_adds_no_misfit():
    preprocessor = Preprocessor(Tokens(), Preprocessed())
    train = [preprocessor.instance(Example("call Ada", "CALL Ada"))] * 5
    vocabularies, models = Vocabularies.of(train), RankerModels(count_model=CountModel.learn(train))
    ranker = Ranker(DecodeSettings(count_model=True), preprocessor, vocabularies, models)
    words = ("call", "Zed", "Quill")
    beam = [Candidate(tokens, -1.0) for tokens in (["CALL", "Zed"], ["CALL", "Zed", "Quill"])]
    whole, cut = ranker.unranked([(Reading(words, words, {}, 0.0), beam)])
    assert whole.parse.meaning == "CALL Zed Quill"
    assert whole.features.misfit == cut.features.misfit > 0


def test_a_parse_has_the_aliases_of_the_corpus():
    preprocessor = dataclasses.replace(PREPROCESSOR, variable_names={"T1": "p"})
    ranker = Ranker(DecodeSettings(), preprocessor, VOCABULARIES, RankerModels())
    candidate = Candidate(Sql().tokenize("SELECT T1.age FROM pet T1"), -1.0)
    (found,) = ranker.unranked([(Reading(WORDS, WORDS, {}, 0.0), [candidate])])
    assert found.parse.meaning == "SELECT p.age FROM pet p"


def test_a_malformed_candidate_keeps_its_canonical_aliases():
    preprocessor = dataclasses.replace(PREPROCESSOR, variable_names={"T1": "p"})
    ranker = Ranker(DecodeSettings(), preprocessor, VOCABULARIES, RankerModels())
    candidate = Candidate(Sql().tokenize("SELECT ( T1.age FROM pet T1"), -1.0)
    (found,) = ranker.unranked([(Reading(WORDS, WORDS, {}, 0.0), [candidate])])
    assert (found.parse.guess.count("T1"), found.parse.valid) == (2, False)


def test_a_candidate_with_a_tree_gets_its_constants_and_is_never_parsed(monkeypatch):
    formalism = LambdaCalculus(marker_pattern=r"(ci)\d")
    preprocessor = Preprocessor(formalism, Preprocessed(), variable_names={"$0": "x"})
    pair = preprocessor.instance(Example("to ci0", "( lambda $0 ( to $0 ci0 ) )"))
    ranker = Ranker(DecodeSettings(), preprocessor, Vocabularies.of([pair]), RankerModels())
    reading = Reading(pair.words, ("to", "Lima"), {"ci0": "lima:ci"}, 0.0)
    monkeypatch.setattr(LambdaCalculus, "parse", None)
    (found,) = ranker.unranked([(reading, [Candidate(pair.tokens, -1.0, meaning=pair.meaning)])])
    assert found.parse.meaning == "( lambda x ( to x lima:ci ) )"
    assert [leaf.phrase for leaf in tree.entities(found.tree)] == ["lima"]


def test_with_no_valid_candidate_the_parse_is_marked_and_has_no_confidence():
    parse = best(NO_SUCH_COLUMN, MALFORMED)
    assert (parse.valid, parse.confidence) == (False, 0)
    assert "no such column: age" in parse.error


def test_confidences_leave_room_for_no_candidate_being_right():
    parse = best(RIGHT, IGNORES_THE_TAG)
    assert 0 < parse.alternatives[0].confidence < parse.confidence
    assert parse.confidence + parse.alternatives[0].confidence < 1


def test_a_query_that_finds_rows_and_uses_every_name_comes_first():
    table = Table(["Boat", "Port"], [["Gull", "Oban"]])

    def found(where, confidence, *warnings):
        meaning = f'SELECT "Boat" FROM "table"{where}'
        parse = Parse(meaning, confidence=confidence, warnings=warnings)
        return ParseInContext(parse, reading=Reading((), (), {}, 0.0, table=table))

    beam = [
        found(" WHERE \"Mast\" = 'Oban'", 0.3),
        found("", 0.25, 'the meaning does not use "Oban"'),
        found(" WHERE \"Boat\" = 'Oban'", 0.2),
        found(" WHERE \"Port\" = 'Oban'", 0.1),
    ]
    order = [each.parse.meaning for each in _by_their_rows(beam, 4)]
    assert order == [beam[place].parse.meaning for place in (3, 1, 2, 0)]
