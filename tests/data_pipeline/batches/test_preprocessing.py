import json

import pytest

from data_pipeline import entities, text
from data_pipeline.batches.encoding import Vocabularies
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.batches.vocabulary import END, UNKNOWN
from data_pipeline.corpora import demo
from data_pipeline.entities.utterances import Preprocessed, Raw
from data_pipeline.errors import InputError
from data_pipeline.example import Example
from data_pipeline.formalisms import LambdaCalculus

LAMBDA = LambdaCalculus(marker_pattern=r"(ci)\d")
FERRY = Example(
    "even ferri to ci0",
    "( lambda $7 e ( and ( ferry $7 ) ( to $7 ci0 ) ( during $7 evening:pd ) ) )",
)


@pytest.fixture(scope="module")
def raw():
    pairs = [(text.tokenize(e.utterance), LAMBDA.parse(e.meaning)) for e in demo.generate(150)]
    return Preprocessor(LAMBDA, Raw(linker=entities.learn_linker(pairs, LAMBDA)))


def test_a_preprocessed_pair_is_left_alone_and_its_entities_are_linked():
    instance = Preprocessor(LAMBDA, Preprocessed()).instance(FERRY)
    assert instance.tokens == tuple(FERRY.meaning.split())
    assert instance.symbols == ("ferry", "to", "during")
    assert instance.links == ((0, "during"), (3, "to"))
    assert instance.markers == (("ci0", "ci0"),)


def test_a_raw_pair_is_stemmed_anonymised_and_renamed(raw):
    instance = raw.instance(Example("Flights to Cape Town?", "( count $x ( to $x cape_town:ci ) )"))
    assert instance.words == ("flight", "to", "ci0")
    assert " ".join(instance.tokens) == "( count $0 ( to $0 ci0 ) )"


def test_constants_come_back_after_a_round_trip_through_json(raw):
    restored = Preprocessor.from_json(json.loads(json.dumps(raw.to_json())))
    reading = restored.readings("flights from New York to Oslo")[0]
    assert reading.surface == ("flights", "from", "New York", "to", "Oslo")
    assert restored.write(["(", "to", "$0", "ci1", ")"], reading.constants) == "( to $0 oslo:ci )"


def test_grouped_symbols_take_the_first_members_tag():
    preprocessor = Preprocessor(LAMBDA, symbol_groups=[("a", "b")], joint_symbols=[("x", "y")])
    assert preprocessor.tags(["b", "y"]) == {"b": "a", "y": "y"}
    assert preprocessor.tags(["y", "x"]) == {"y": "x", "x": "x"}


def test_a_pattern_replaces_the_symbols():
    assert Preprocessor(LAMBDA, symbol_pattern="f.*|and").instance(FERRY).symbols == (
        "and",
        "ferry",
    )


@pytest.mark.parametrize("utterance", ["", " ? ", "a " * 513])
def test_an_utterance_must_have_words_but_not_too_many(utterance):
    with pytest.raises(InputError, match="the utterance has"):
        Preprocessor(LAMBDA).readings(utterance)


def test_vocabularies_encode_what_they_were_built_from():
    instance = Preprocessor(LAMBDA, Preprocessed()).instance(FERRY)
    vocabularies = Vocabularies.from_json(Vocabularies.of([instance]).to_json())
    target = vocabularies.parser_row(instance)["target"]
    assert (*vocabularies.tokens.decode(target[:-1]), target[-1]) == (*instance.tokens, END)
    assert vocabularies.words.encode(["zeppelin"]).tolist() == [UNKNOWN]
    assert vocabularies.tagger_row(instance)["links"].nonzero()[0].tolist() == [0, 3]


def test_a_held_out_pair_is_linked_without_its_meaning(raw):
    right, wrong = (
        raw.instance(Example("flights to Oslo", f"( to $0 {city}:ci )"), held_out=True)
        for city in ("oslo", "lima")
    )
    assert right.words == wrong.words == ("flight", "to", "ci0")
    assert (right.tokens[3], wrong.tokens[3]) == ("ci0", "lima:ci")


def test_variables_are_renamed_in_the_corpus_own_style():
    preprocessor = Preprocessor(LAMBDA.fit(["( count $v3 ( ferry $v3 ) )"]))
    assert preprocessor.instance(Example("ferries", "( ferry $v8 )")).tokens[2] == "$v0"
