import dataclasses

import pytest

from data_pipeline.augment.substitution import substitute
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.entities.utterances import Preprocessed
from data_pipeline.example import Example
from data_pipeline.formalisms import Sql, tree
from data_pipeline.formalisms.lambda_calculus import LambdaCalculus
from data_pipeline.formalisms.terms import Terms


def run(formalism, lines, count=200, seed=0):
    """Each line is `word/tag word … | meaning`."""
    marked = dataclasses.replace(formalism, marker_pattern=r"(p)\d")
    preprocessor = Preprocessor(marked, Preprocessed())
    train = []
    for line in lines:
        utterance, meaning = line.split(" | ")
        words, _, tags = zip(*(word.partition("/") for word in utterance.split()), strict=True)
        instance = preprocessor.instance(Example(" ".join(words), meaning))
        train.append(dataclasses.replace(instance, tags=tuple(tag or None for tag in tags)))
    return substitute(train, preprocessor, count=count, seed=seed)


def pairs(formalism, lines):
    return {" ".join(new.words): formalism.write(new.tokens) for new in run(formalism, lines)}


LAMBDA = LambdaCalculus(spaced=False)
TERMS = [
    "list the moons/moon of/of p0/pid | answer(moon(of(pid(p0))))",
    "list the rings/ring of/of the big/big planet/planet | answer(ring(of(big(planet(all)))))",
    "list the hot/hot star/star | answer(hot(star(all)))",
]
NESTED = [
    "the moons/moon of/of p0/of | (lambda $0 e (and (moon $0) (of $0 p0)))",
    "the ring/ring of/of the big/argmax planet/planet near/near p0/near"
    " | (the $0 (and (ring $0) (of $0 (argmax $1 (and (planet $1) (near $1 p0))))))",
    "the moons/moon of/of p0/of near/near p1/near"
    " | (lambda $0 e (and (moon $0) (of $0 p0) (near $0 p1)))",
]
TRIPS = [
    "trips/trip from c0/from | (lambda $0 e (and (trip $0) (from $0 c0)))",
    "trips/trip from c0/from to c1/to | (lambda $0 e (and (trip $0) (to $0 c1) (from $0 c0)))",
    "buses/bus from c0/from | (lambda $0 e (and (bus $0) (from $0 c0)))",
    "buses/bus to c0/to | (lambda $0 e (and (bus $0) (to $0 c0)))",
    "boats/boat from c0/from to c1/to | (lambda $0 e (and (boat $0) (to $0 c1) (from $0 c0)))",
]


def test_a_phrase_takes_the_place_of_an_entity_and_brings_its_tags():
    new = {" ".join(instance.words): instance for instance in run(Terms(), TERMS)}
    instance = new["list the moons of the big planet"]
    assert Terms().write(instance.tokens) == "answer(moon(of(big(planet(all)))))"
    assert instance.tags == (None, None, "moon", "of", None, "big", "planet")
    assert instance.markers == ()
    assert new["list the rings of p0"].markers == (("p0", "p0"),)


def test_a_phrase_stays_out_of_slots_that_never_held_its_kind():
    assert not any("of the hot star" in utterance for utterance in pairs(Terms(), TERMS))


def test_variables_are_named_in_order_of_binding():
    assert pairs(LAMBDA, NESTED)["the moons of the big planet near p0"] == (
        "(lambda $0 e (and (moon $0) (of $0 (argmax $1 (and (planet $1) (near $1 p0))))))"
    )


def test_entities_of_two_pairs_never_share_a_marker():
    new = run(LAMBDA, NESTED)
    assert any(len(instance.markers) == 2 for instance in new)
    for instance in new:
        markers = [word for word in instance.words if word[-1].isdigit()]
        assert markers == ["p0", "p1"][: len(markers)]
        assert sorted(token for token in instance.tokens if token in ("p0", "p1")) == markers


def test_a_conjunct_is_added_where_the_corpus_would_put_it():
    assert pairs(LAMBDA, TRIPS)["buses from c0 to c1"] == (
        "(lambda $0 e (and (bus $0) (to $0 c1) (from $0 c0)))"
    )


def test_a_conjunct_is_dropped():
    assert pairs(LAMBDA, TRIPS)["boats from c0"] == ("(lambda $0 e (and (boat $0) (from $0 c0)))")


def test_a_filter_joins_an_sql_query_with_its_separator():
    lines = [
        "trips/id from c0/a to d0/b | SELECT id FROM t WHERE a = 'c0' AND b = 'd0'",
        "trips/id from c0/a by e0/c | SELECT id FROM t WHERE a = 'c0' AND c = 'e0'",
        "trips/id to d0/b by e0/c | SELECT id FROM t WHERE b = 'd0' AND c = 'e0'",
    ]
    assert pairs(Sql(), lines)["trips from c0 to d0 by e0"] == (
        "SELECT id FROM t WHERE a = 'c0' AND b = 'd0' AND c = 'e0'"
    )


def test_a_new_pair_carries_its_own_meaning_and_not_its_hosts():
    new = run(Terms(), TERMS)
    assert new
    assert all(tuple(tree.tokens(pair.meaning)) == pair.tokens for pair in new)


def test_utterances_are_new_and_distinct():
    utterances = [" ".join(instance.words) for instance in run(Terms(), TERMS)]
    assert len(set(utterances)) == len(utterances)
    assert "list the moons of p0" not in utterances


def test_the_seed_alone_chooses_among_too_many_pairs():
    assert len(run(LAMBDA, TRIPS, count=2)) == 2
    assert run(LAMBDA, TRIPS, count=2) == run(LAMBDA, TRIPS, count=2)
    assert len({tuple(run(LAMBDA, TRIPS, count=2, seed=seed)) for seed in range(5)}) > 1


@pytest.mark.parametrize("lines", [[], TERMS[:1], ["hello | hi", "bye | ciao"]])
def test_nothing_comes_of_pairs_with_no_parts_to_swap(lines):
    assert run(Terms(), lines) == []
