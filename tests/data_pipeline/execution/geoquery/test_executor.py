import concurrent.futures
import json
import pathlib
import random

import pytest

from data_pipeline.corpora.geo_terms import GEO_PROLOG
from data_pipeline.example import Example
from data_pipeline.execution.geoquery import GeoQueryExecutor, solver
from data_pipeline.files.downloads import fetch

ANSWERS = {
    "(next_to(A,B), const(B,stateid('new brent')))": {"avon", "cole"},
    "(population(B,A), const(B,cityid(elm,_)))": {900, 150000},
    "(population(B,A), const(B,(cityid(elm,av))))": {900},
    "capital(stateid(cole),A)": {"cedar"},
    "density(stateid(avon),A)": {3},
    "major(A)": {"ash", "long"},
    "low_point(countryid(usa),A)": {"the sink"},
    "(place(A), higher(A,placeid(knoll)))": {"mount tor"},
    "const(A,stateid(nowhere))": set(),
    "(lake(A) ; river(A), \\+ major(A))": {"mere", "avon"},
    "(\\+ (loc(B,A), river(B)), state(A))": {"cole", "isle"},
    "(state(A), not(next_to(A,_)))": {"isle"},
    "(\\+ \\+ major(A), river(A))": {"long"},
    "largest(A,state(A))": {"new brent"},
    "lowest(A,place(A))": {"the sink"},
    "longest(A,state(A))": set(),
    "smallest(B,(state(A), population(A,B)))": {"cole", "isle"},
    "(state(A), loc(B,A), shortest(B,river(B)))": {"avon"},
    "count(B,traverse(riverid(long),stateid(B)),A)": {2},
    "count(B,next_to(B,stateid(isle)),A)": {0},
    "(count(B,next_to(A,B),2), state(A))": {"new brent"},
    "sum(B,state(B),population(B),A)": {1100},
    "most(A,B,(state(A), loc(B,A), river(B)))": {"avon"},
    "fewest(A,B,next_to(A,B))": {"avon", "cole"},
}


@pytest.fixture
def executor(fact_base):
    return GeoQueryExecutor(fact_base)


def names(answer):
    return {value[1] if isinstance(value, tuple) else value for value in answer}


@pytest.mark.parametrize(("goal", "expected"), ANSWERS.items())
def test_a_query_gives_its_answer(executor, goal, expected):
    assert names(executor.answer(f"answer(A,{goal})")) == expected


FUNQL = {
    "state(next_to_2(stateid('new brent')))": ["avon", "cole"],
    "population_1(cityid('elm', _))": [900, 150000],
    "major(city(loc_2(countryid('usa'))))": ["ash, av"],
    "state(loc_1(place(elevation_2(0))))": ["cole"],
    "count(state(traverse_1(longest(river(all)))))": [2],
    "len(riverid('avon'))": [20],
    "river(longer(riverid('avon')))": ["long"],
    "smallest_one(density_1(state(all)))": ["new brent"],
    "sum(population_1(state(all)))": [1100],
    "most(state(next_to_2(state(next_to_2(state(all))))))": ["new brent"],
    "exclude(state(all), next_to_2(state(all)))": ["isle"],
    "intersection(state(loc_1(lake(all))), next_to_2(stateid('new brent')))": ["cole"],
}


@pytest.mark.parametrize(("term", "cells"), FUNQL.items())
def test_funql_gives_its_rows(executor, term, cells):
    assert executor.run(f"answer({term})").rows == tuple((cell,) for cell in cells)


def test_underscores_and_padding_change_nothing(executor):
    query = "_answer ( A , _const ( A , _stateid ( ' new brent ' ) ) )"
    assert executor.answer(query) == {("stateid", "new brent")}


@pytest.mark.parametrize(
    "query",
    [
        "",
        "state(A)",
        "answer(A,state(A)",
        "answer(A,state(B))",
        "answer(A,state(A,B))",
        "answer(A,A)",
        "answer(volcano(all))",
        "answer(state(all, all))",
        "answer(A)",
        "answer(A,(state(B),lake(B)))",
        "answer(A,A = 1)",
        "answer(A,\\+ lake(stateid(avon)))",
        "answer(A,(const(A,stateid(nowhere)), volcano(A)))",
        "answer(A,const(A,stateid(state(A))))",
        "answer(A,largest(B,state(A)))",
        "answer(A,sum(B,state(B),weight(B),A))",
        pytest.param("answer(A," + "\\+ " * 2000 + "state(A))", id="deep"),
    ],
)
def test_a_faulty_query_has_no_answer(executor, query):
    assert executor.answer(query) is None


def test_each_query_has_its_own_step_limit(executor, monkeypatch):
    monkeypatch.setattr(solver, "MAX_STEPS", 1000)
    assert executor.answer(f"answer(A,({','.join(f'state({v})' for v in 'ABCDEFGHIJKL')}))") is None
    assert executor.answer("answer(A,state(A))")


def test_damaged_queries_never_raise(executor):
    rng = random.Random(0)
    queries = [GEO_PROLOG.formalism.tokenize(f"answer(A,{goal})") for goal in ANSWERS]
    for query in queries * 40:
        tokens, start = list(query), rng.randrange(len(query))
        tokens[start : start + rng.randrange(2)] = rng.sample(rng.choice(queries), rng.randrange(2))
        assert isinstance(executor.answer(" ".join(tokens)), frozenset | None)


def test_compare_tells_namesakes_apart_and_abstains_when_the_gold_fails(executor):
    gold = Example("", "answer(A,const(A,riverid(avon)))")
    assert executor.compare("answer(B,shortest(B,river(B)))", gold) is True
    assert executor.compare("answer(A,const(A,stateid(avon)))", gold) is False
    assert executor.compare("answer(", gold) is False
    assert executor.compare(gold.meaning, Example("", "answer(")) is None


def test_threads_may_share_an_executor(executor):
    queries = [f"answer(A,{goal})" for goal in ANSWERS]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(executor.answer, queries)) == list(map(executor.answer, queries))


def test_gold_answers_are_those_on_which_prolog_and_sql_agree(corpora):
    path = corpora / "geo_prolog/agreed_answers.jsonl"
    if not path.exists():
        pytest.skip(f"SEMTAG_DATA holds no {path.name}")
    executor = GeoQueryExecutor(*fetch([GEO_PROLOG.facts]))
    sides = GEO_PROLOG.load("question", 0).values()
    pairs = [pair for side in sides for pair in side]
    answers = {pathlib.Path(pair.origin).name: executor.answer(pair.meaning) for pair in pairs}
    assert None not in answers.values()

    def rounded(values):
        return {value if isinstance(value, str) else round(value, 2) for value in values}

    different = []
    for row in map(json.loads, path.read_text().splitlines()):
        origin = f"geo_prolog_{row['split']}.tsv, line {row['line']}"
        if rounded(names(answers[origin])) != rounded(row["answer"]):
            different.append(origin)
    # Two states tie for the most neighbours. We count the neighbours of both, the others of one.
    assert different == ["geo_prolog_train.tsv, line 79"]
