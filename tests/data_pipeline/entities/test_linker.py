import concurrent.futures
import json
import math
import random

import pytest

from data_pipeline.entities import Linker, learn_linker
from data_pipeline.errors import InputError
from data_pipeline.formalisms import LambdaCalculus
from data_pipeline.formalisms.tree import entities, tokens
from data_pipeline.text import tokenize

LAMBDA = LambdaCalculus()
ROWS = 2 * [
    ("from oban to port ellen", "( and ( to $0 port_ellen:po ) ( from $0 oban:po ) )"),
    ("from hull to oban at 5pm", "( and ( from $0 hull:po ) ( to $0 oban:po ) ( at $0 1700:ti ) )"),
    ("how big is hull", "( size hull:po )"),
    ("how big is hull", "( size hull:river )"),
    ("how big is tay", "( size tay:river )"),
]


def pair(utterance, meaning):
    return tokenize(utterance), LAMBDA.parse(meaning)


@pytest.fixture(scope="module")
def linker():
    return learn_linker([pair(*row) for row in ROWS], LAMBDA)


def test_a_reading_keeps_the_users_text_beside_each_marker(linker):
    reading = linker.readings(tokenize("From Port Ellen to Oban?"))[0]
    assert reading.words == ("From", "po0", "to", "po1", "?")
    assert reading.surface == ("From", "Port Ellen", "to", "Oban", "?")
    assert reading.constants == {"po0": "port_ellen:po", "po1": "oban:po"}


def test_an_ambiguous_name_gives_a_reading_for_each_kind(linker):
    readings = linker.readings(tokenize("how big is hull"))
    assert {reading.words[-1] for reading in readings[:2]} == {"po0", "river0"}
    priors = [reading.log_prior for reading in readings]
    assert priors == sorted(priors, reverse=True)
    assert sum(map(math.exp, priors)) == pytest.approx(1, abs=0.01)
    assert len(linker.readings(tokenize("how big is hull"), limit=1)) == 1


def test_a_constant_said_twice_has_one_marker(linker):
    assert linker.readings(tokenize("from oban to oban"))[0].words == ("from", "po0", "to", "po0")


def test_anonymising_numbers_markers_in_the_order_of_the_utterance(linker):
    reading, tree = linker.anonymize(*pair(*ROWS[0]))
    assert reading.words == linker.readings(tokenize(ROWS[0][0]))[0].words
    assert [(e.token, e.phrase, e.kind, e.implies) for e in entities(tree)] == [
        ("po1", "po1", "po", "to"),
        ("po0", "po0", "po", "from"),
    ]
    assert " ".join(reading.constants.get(token, token) for token in tokens(tree)) == ROWS[0][1]


def test_anonymising_follows_the_gold_and_leaves_unspoken_entities(linker):
    reading, tree = linker.anonymize(*pair("how big is hull", "( in hull:river oban:po )"))
    assert reading.words[-1] == "river0"
    assert " ".join(tokens(tree)) == "( in river0 oban:po )"


def test_markers_already_in_the_data_pass_through():
    marked = pair("from po0 to hull", "( and ( from $0 po0 ) ( to $0 hull:po ) )")
    linker = learn_linker([marked, marked], LAMBDA)
    reading, tree = linker.anonymize(*marked)
    assert reading.words == linker.readings(marked[0])[0].words == ("from", "po0", "to", "po1")
    assert reading.constants == {"po1": "hull:po"}
    assert [leaf.token for leaf in entities(tree)] == ["po0", "po1"]


def test_json_restores_an_equal_linker(linker):
    assert Linker.from_json(linker.to_json()) == linker


@pytest.mark.parametrize("text", ["", "[]", "{}", json.dumps({"format_version": 2})])
def test_damaged_json_is_a_users_error(text):
    with pytest.raises(InputError, match="linker cannot be read"):
        Linker.from_json(text)


def test_any_text_has_a_reading_and_threads_agree_on_it(linker):
    rng = random.Random(0)
    pieces = [*"\"'“”-,.:$ 北_٣²", " hull ", " port ", "ellen", "5", "pm", " twenty ", " po0 "]
    texts = [tokenize("".join(rng.choices(pieces, k=rng.randrange(15)))) for _ in range(300)]
    expected = [linker.readings(words) for words in texts]
    assert all(len(r[0].words) == len(r[0].surface) and r[0].log_prior <= 0 for r in expected)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Linker.from_json(linker.to_json()).readings, texts)) == expected
