"""The published corpora: their sizes, and that every gold meaning can be read and written."""

import collections
import functools

import pytest

from data_pipeline.corpora import CORPORA
from data_pipeline.corpora.sql_corpora import GEO_DATABASE
from data_pipeline.entities import markers
from data_pipeline.execution.sqlite import SqliteExecutor
from data_pipeline.files.downloads import fetch
from data_pipeline.formalisms import detect, tree

QUERY_SPLITS = {
    "atis_lambda": [4114, 415, 843],
    "geo_lambda": [654, 73, 153],
    "atis_sql": [4812, 121, 347],
    "geo_sql": [536, 159, 182],
    "geo_funql": [544, 60, 276],
}


@functools.cache
def loaded(name, split):
    return CORPORA[name].load(split, 0)


def examples(name):
    return [example for side in loaded(name, "query").values() for example in side]


@functools.cache
def with_markers(name):
    """Returns the formalism that a run has. Tests that share it also share its cached parses."""
    return markers.declared(CORPORA[name].formalism, examples(name))


def assert_round_trips(formalism, meanings):
    for meaning in set(meanings):
        tokens = tree.tokens(formalism.parse(meaning))
        assert tokens == formalism.tokenize(meaning) == formalism.tokenize(formalism.write(tokens))
    # The files are not quite consistent in their own spacing.
    counts = collections.Counter(meanings).items()
    same = sum(n for m, n in counts if formalism.write(formalism.tokenize(m)) == m)
    assert same >= 0.99 * len(meanings)


@pytest.mark.parametrize(
    ("name", "split", "sizes"),
    [
        *((name, "query", sizes) for name, sizes in QUERY_SPLITS.items()),
        ("atis_sql", "question", [4347, 486, 447]),
        ("geo_sql", "question", [549, 49, 279]),
        ("geo_length", "length", [540, 60, 280]),
        ("scan_jump", "question", [13203, 1467, 7706]),
        ("top_hinglish", "question", [2993, 1390, 6513]),
    ],
)
def test_split_sizes(corpora, name, split, sizes):
    splits = loaded(name, split)
    assert [len(splits[side]) for side in ("train", "dev", "test")] == sizes


@pytest.mark.parametrize("name", QUERY_SPLITS)
def test_a_built_in_corpus_round_trips_in_the_formalism_that_is_detected(corpora, name):
    meanings = [example.meaning for example in examples(name)]
    detected = detect(list(dict.fromkeys(meanings)))
    learned = ("columns", "words", "quote_mark", "semicolon")  # A built-in corpus needs none.
    expected = CORPORA[name].formalism.to_json()
    assert (
        detected.to_json() | {key: expected[key] for key in learned if key in expected} == expected
    )
    assert_round_trips(with_markers(name), meanings)


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("atis_lambda/atis_lambda_*.tsv", "lambda"),
        ("geo_lambda/geo_lambda_calculus_*.tsv", "lambda"),
        ("geo_prolog/geo_prolog_*.tsv", "terms"),
    ],
)
def test_raw_files_round_trip(corpora, pattern, name):
    lines = [
        line for path in corpora.glob(pattern) for line in path.read_text("utf-8").splitlines()
    ]
    if not lines:
        pytest.skip(f"SEMTAG_DATA holds no {pattern}")
    meanings = [line.split("\t")[1].strip() for line in lines]
    formalism = detect(meanings)
    assert formalism.name == name
    assert_round_trips(formalism, meanings)


@pytest.mark.parametrize("name", ["atis_sql", "geo_sql"])
def test_every_marker_in_a_gold_query_is_an_entity_linked_to_a_column(corpora, name):
    pairs = {(e.meaning, frozenset(dict(e.entities))) for e in examples(name)}
    formalism = with_markers(name)
    for meaning, names in pairs:
        linked = {leaf.phrase for leaf in tree.entities(formalism.parse(meaning)) if leaf.implies}
        assert {marker for marker in names if marker in meaning} <= linked


def test_all_but_five_gold_geoquery_queries_run(corpora):
    executor = SqliteExecutor(*fetch([GEO_DATABASE]))
    outcomes = collections.Counter(executor.compare(e.meaning, e) for e in examples("geo_sql"))
    assert outcomes == {True: 872, None: 5}
