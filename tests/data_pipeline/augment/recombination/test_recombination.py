import dataclasses
import os
import subprocess
import sys

import pytest

from data_pipeline import entities, text
from data_pipeline.augment.recombination import SEPARATOR, recombine
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.corpora.geo_terms import GEO_PROLOG
from data_pipeline.entities.utterances import Raw
from data_pipeline.example import Example
from data_pipeline.execution.geoquery import GeoQueryExecutor
from data_pipeline.files.downloads import fetch
from data_pipeline.formalisms import LambdaCalculus, Sql, Terms, Tokens
from data_pipeline.formalisms.codec import chain
from data_pipeline.formalisms.de_bruijn import learn_de_bruijn
from data_pipeline.formalisms.spelled_names import SpelledNames
from data_pipeline.settings import RECOMBINATIONS as METHODS

PLAIN = Preprocessor(Terms(style="(_ _( _) _, ,_"), Raw(text.Normalizer(stem=False)))
LAKES = ("lakes in peru", "answer(A,(lake(A),loc(A,B),const(B,countryid(peru))))")
SIZE = ("how big is New Zealand?", "answer(A,(size(B,A),const(B,countryid('new zealand'))))")
DRIEST = ("what is the driest country", "answer(A,driest(A,country(A)))")
BORDER = (
    "which countries border chad",
    "answer(A,(country(A),by(A,B),const(B,countryid(chad))))",
)


def draw(pairs, methods, preprocessor=PLAIN, count=100):
    examples = [Example(*pair) for pair in pairs]
    return recombine(examples, preprocessor, methods=methods, concat_size=2, count=count, seed=0)


def sample(pairs, methods, preprocessor=PLAIN):
    instances = draw(pairs, methods, preprocessor)
    return {" ".join(new.words): preprocessor.write(new.tokens, {}) for new in instances}


def test_entities_of_one_type_trade_places():
    river = ("length of the nile", "answer(A,(len(B,A),const(B,riverid(nile))))")
    assert sample([LAKES, SIZE, river], ["entity"]) == {
        "lakes in new zealand": LAKES[1].replace("peru", "'new zealand'"),
        "how big is peru": SIZE[1].replace("'new zealand'", "peru"),
    }


@pytest.mark.parametrize(
    ("formalism", "meaning"),
    [
        (LambdaCalculus(), "( lambda $0 e ( in $0 {}:co ) )"),
        (Sql(), "SELECT name FROM lake WHERE country = '{}'"),
        (Tokens(), 'find "{}"'),
    ],
)
def test_entities_are_swapped_in_every_formalism(formalism, meaning):
    pairs = [("lakes in peru", meaning.format("peru")), ("chad lakes", meaning.format("chad"))]
    assert sample(pairs, ["entity"], dataclasses.replace(PLAIN, formalism=formalism)) == {
        "lakes in chad": meaning.format("chad"),
        "peru lakes": meaning.format("peru"),
    }


def test_untyped_names_stay_with_their_predicates():
    pairs = [("play abba", 'artist "abba"'), ("call ann", 'contact "ann"')]
    assert not draw(pairs, ["entity"], dataclasses.replace(PLAIN, formalism=Tokens()))


def test_a_qualified_name_is_left_alone():
    pairs = [
        ("size of lima pe", "answer(A,(size(B,A),const(B,cityid(lima,pe))))"),
        ("where is oslo", "answer(A,(loc(B,A),const(B,cityid(oslo,_))))"),
        ("name the driest city", "answer(A,driest(A,city(A)))"),
    ]
    assert set(sample(pairs, ["entity", "nesting"])) == {"where is the driest city"}


def test_a_question_fills_a_slot_of_its_type_with_variables_renamed_apart():
    nested = sample([LAKES, BORDER, DRIEST], ["nesting"])
    assert nested["lakes in the driest country"] == (
        "answer(A,(lake(A),loc(A,B),driest(B,country(B))))"
    )
    assert nested["lakes in the countries that border chad"] == (
        "answer(A,(lake(A),loc(A,B),country(B),by(B,C),const(C,countryid(chad))))"
    )
    assert len(nested) == 4


@pytest.mark.parametrize(
    ("question", "phrases"),
    [
        ("Could you tell me what's the top country?", ["the top country"]),
        ("give me all the dry countries", ["the dry countries"]),
        ("which dry countries do owls like", ["the dry countries that owls like"]),
        ("which countries do not flood", ["the countries that do not flood"]),
        ("what country is the dam in", ["the country that the dam is in"]),
        ("which country in the south is driest", []),
        ("where is it dry", []),
    ],
)
def test_a_nested_question_loses_its_lead(question, phrases):
    nested = sample([LAKES, (question, DRIEST[1])], ["nesting"])
    assert list(nested) == [f"lakes in {phrase}" for phrase in phrases]


def test_the_words_that_introduce_a_name_go_with_it():
    host = ("lakes in the country of peru", LAKES[1])
    assert list(sample([host, DRIEST], ["nesting"])) == ["lakes in the driest country"]


def test_a_name_that_is_only_a_name_takes_no_question():
    host = ("countries called peru", "answer(A,(country(A),const(A,countryid(peru))))")
    assert not draw([host, DRIEST], ["nesting"])


def test_a_predicate_takes_the_type_that_it_is_seen_with():
    monarchy = ("name the oldest monarchy", "answer(A,oldest(A,monarchy(A)))")
    evidence = ("any monarchy countries", "answer(A,(monarchy(A),country(A)))")
    assert not draw([LAKES, monarchy], ["nesting"])
    assert "lakes in the oldest monarchy" in sample([LAKES, monarchy, evidence], ["nesting"])


def test_entities_are_swapped_inside_nested_questions():
    nested = sample([LAKES, BORDER], ["entity", "nesting"])
    assert "lakes in the countries that border peru" in nested


def test_concat_encodes_each_part_alone_and_keeps_words_as_typed_for_copying():
    codec = learn_de_bruijn([["A"]], PLAIN.formalism)
    preprocessor = dataclasses.replace(PLAIN, codec=codec)
    real = preprocessor.instance(Example(*SIZE))
    (new,) = draw([SIZE], ["concat"], preprocessor, count=1)
    assert new.words == (*real.words, SEPARATOR, *real.words)
    assert new.tokens == (*real.tokens, SEPARATOR, *real.tokens)
    assert new.copies[3:6] == ("New", "Zealand", SEPARATOR)


def test_markers_are_numbered_from_left_to_right_across_parts():
    both = (
        "lakes in peru by chad",
        "answer(A,(loc(A,B),const(B,countryid(peru)),by(A,C),const(C,countryid(chad))))",
    )
    pairs = [both, BORDER]
    parsed = [(question.split(), PLAIN.parse(meaning)) for question, meaning in pairs]
    linker = entities.learn_linker(parsed, PLAIN.formalism, [])
    linked = dataclasses.replace(PLAIN, utterances=Raw(PLAIN.utterances.normalizer, linker))
    assert not draw(pairs, ["entity"], linked)
    nested = sample(pairs, ["nesting"], linked)
    assert nested["lakes in country0 by the countries that border country1"] == (
        "answer(A,(loc(A,B),const(B,countryid(country0)),by(A,C),"
        "country(C),by(C,D),const(D,countryid(country1))))"
    )
    for new in draw(pairs, METHODS, linked):
        said = [word for word in new.words if word[-1].isdigit()]
        assert said == [f"country{number}" for number in range(len(said))]
        assert said == [token for token in new.tokens if token[-1].isdigit()]
        assert said == [word for _, word in new.markers]


def test_a_name_with_a_number_is_no_marker():
    pairs = [("show b52", "show(planeid(b52))")]
    assert draw(pairs, ["concat"], count=1)[0].words == ("show", "b52", SEPARATOR, "show", "b52")


@pytest.mark.parametrize("methods", [[], ["entity"], ["nesting"]])
def test_nothing_is_returned_where_nothing_is_new(methods):
    assert draw([LAKES], methods) == draw([], [*methods, "concat"]) == []


def test_the_samples_are_the_same_in_another_process():
    pairs = [LAKES, SIZE, BORDER, DRIEST]
    script = f"""
from data_pipeline.augment.recombination import *
from data_pipeline.formalisms import Terms
from data_pipeline.entities.utterances import Raw
from data_pipeline.text import Normalizer
examples = [Example(*pair) for pair in {pairs}]
print(recombine(examples, Preprocessor(Terms(), Raw(Normalizer(stem=False))),
    methods=set({METHODS}), concat_size=2, count=20, seed=0))
"""
    environment = {**os.environ, "PYTHONHASHSEED": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == str(draw(pairs, METHODS, count=20))


def test_recombined_geoquery_pairs_parse_and_execute(corpora):
    train, facts = fetch([GEO_PROLOG.sources[0], GEO_PROLOG.facts])
    pairs = [line.split("\t") for line in train.read_text(encoding="utf-8").splitlines()]
    formalism, executor = GEO_PROLOG.formalism, GeoQueryExecutor(facts)
    codec = chain([learn_de_bruijn([["A"]], formalism), SpelledNames()])
    preprocessor = dataclasses.replace(PLAIN, formalism=formalism, codec=codec)
    answers = []
    for new in draw(pairs, METHODS, preprocessor, count=150):
        middle = new.tokens.index(SEPARATOR)
        for part in (new.tokens[:middle], new.tokens[middle + 1 :]):
            meaning = preprocessor.write(part, {})
            formalism.parse(meaning)
            answers.append(executor.answer(meaning))
    assert len(answers) == 300
    assert answers.count(None) <= 3
