import json
import random
import re

import pytest

from data_pipeline.corpora import CORPORA
from data_pipeline.formalisms import Sql, Tokens, codecs
from data_pipeline.formalisms.codec import Codec
from data_pipeline.formalisms.sql.compact.codec import learn_compact

SQL = Sql()


def tokens(query):
    """Reads `TRIP0` as `TRIPalias0`, and `TRIP@0` as its declaration."""
    query = re.sub(r"\b([A-Z_]+)(\d)\b", r"\1alias\2", query)
    return SQL.tokenize(re.sub(r"([A-Z_]+)@(\d)", r"\1 AS \1alias\2", query))


FROM_TOWN = "TOWN0.NAME = 'a' AND TRIP0.ORIGIN = TOWN0.ID"
PAIRS = {
    "one table": ("SELECT TRIP0.PRICE FROM TRIP@0 ;", "SELECT PRICE FROM TRIP ;"),
    "a join with a rival": (
        f"SELECT TRIP0.PRICE FROM TOWN@0 , TRIP@0 WHERE {FROM_TOWN}",
        "SELECT PRICE FROM TRIP WHERE ORIGIN NAME = 'a'",
    ),
    "a join with no rival": (
        "SELECT TRIP0.PRICE FROM BUS@0 , TRIP@0 WHERE BUS0.SEATS > 9 AND TRIP0.BUS_ID = BUS0.ID",
        "SELECT PRICE FROM TRIP WHERE SEATS > 9",
    ),
    "a column that the first table has too": (
        "SELECT TRIP0.ID FROM BUS@0 , TRIP@0 WHERE BUS0.PRICE > 9 AND TRIP0.BUS_ID = BUS0.ID",
        "SELECT ID FROM TRIP WHERE BUS PRICE > 9",
    ),
    "a join with no filter": (
        "SELECT TRIP0.PRICE FROM BUS@0 , TRIP@0 WHERE TRIP0.BUS_ID = BUS0.ID",
        "SELECT PRICE FROM TRIP WHERE BUS",
    ),
    "brackets that open early": (
        "SELECT TRIP0.PRICE FROM TOWN@0 , TOWN@1 , TRIP@0 WHERE ( ( TRIP0.HOUR BETWEEN 1 AND 2 ) "
        f"AND TOWN1.NAME = 'b' AND TRIP0.GOAL = TOWN1.ID ) AND {FROM_TOWN} LIMIT 1",
        "SELECT PRICE FROM TRIP WHERE ORIGIN NAME = 'a' <and> GOAL NAME = 'b' "
        "<and> HOUR BETWEEN 1 AND 2 LIMIT 1",
    ),
    "aliases numbered from the inside": (
        "SELECT TRIP0.PRICE FROM TOWN@0 , TOWN@1 , TRIP@0 "
        f"WHERE ( {FROM_TOWN} ) AND TOWN1.NAME = 'b' AND TRIP0.GOAL = TOWN1.ID",
        "SELECT PRICE FROM TRIP WHERE ( ORIGIN NAME = 'a' ) AND GOAL NAME = 'b'",
    ),
    "one route twice": (
        f"SELECT TRIP0.PRICE FROM TOWN@0 , TOWN@1 , TRIP@0 WHERE ( {FROM_TOWN} ) "
        "OR ( TOWN1.NAME = 'b' AND TRIP0.ORIGIN = TOWN1.ID )",
        "SELECT PRICE FROM TRIP WHERE ( ORIGIN NAME = 'a' ) OR ( ORIGIN TOWN' NAME = 'b' )",
    ),
    "a superlative": (
        "SELECT TRIP0.ID FROM TOWN@0 , TRIP@0 WHERE TOWN0.NAME = 'a' AND TRIP0.GOAL = TOWN0.ID "
        "AND TRIP0.HOUR = ( SELECT MIN ( TRIP1.HOUR ) FROM TOWN@1 , TRIP@1 "
        "WHERE TOWN1.NAME = 'a' AND TRIP1.GOAL = TOWN1.ID )",
        "SELECT ID FROM TRIP WHERE HOUR = ( SELECT MIN ( HOUR ) FROM TRIP WHERE GOAL NAME = 'a' ) "
        "AND <same>",
    ),
    "unsorted conjuncts": (
        "SELECT TRIP0.PRICE FROM BUS@0 , TRIP@0 WHERE TRIP0.BUS_ID = BUS0.ID AND BUS0.SEATS > 9",
        "SELECT PRICE FROM TRIP WHERE <unsorted> AND BUS AND SEATS > 9",
    ),
    "an alias that a sub-query uses": (
        "SELECT BUS0.ID FROM BUS@0 WHERE 1 < ( SELECT TRIP0.HOUR FROM TRIP@0 "
        "WHERE TRIP0.BUS_ID = BUS0.ID )",
        "SELECT BUS alias0 . ID FROM BUS AS BUS alias0 WHERE 1 < ( SELECT HOUR FROM TRIP "
        "WHERE BUS_ID = BUS alias0 . ID )",
    ),
}
OTHER_SQL = [
    "SELECT PRICE FROM TRIP WHERE HOUR > 1 AND ( BUS_ID = 2 OR GOAL = 3 )",
    "SELECT T1.PRICE FROM TRIP AS T1 JOIN BUS AS T2 ON T1.BUS_ID = T2.ID WHERE T2.SEATS > 9",
    "SELECT TRIP7.PRICE FROM TRIP@7",
    "SELECT TRIP0.UNSEEN FROM TRIP@0",
    "SELECT TRIP0.ID FROM TRIP@0 UNION SELECT BUS0.ID FROM BUS@0",
    "WITH x AS ( SELECT 1 ) SELECT CASE WHEN a AND ( b ) THEN 1 END FROM x",
    "SELECT TRIP0.ID FROM TRIP@0 WHERE " + "( " * 190 + "TRIP0.HOUR > 1" + " )" * 190,
]


@pytest.fixture(scope="module")
def codec():
    return learn_compact([tokens(query) for query, _ in PAIRS.values()], SQL)


@pytest.mark.parametrize(("query", "compact"), PAIRS.values(), ids=PAIRS)
def test_a_query_and_its_compact_form_give_each_other(codec, query, compact):
    assert codec.encode(tokens(query)) == compact.split()
    assert codec.decode(compact.split()) == tokens(query)


def test_joins_compose_into_routes_that_no_training_query_took(codec):
    compact = "SELECT SEATS FROM BUS WHERE ORIGIN NAME = 'a'"
    assert codec.decode(compact.split()) == tokens(
        "SELECT BUS0.SEATS FROM BUS@0 , TOWN@0 , TRIP@0 "
        "WHERE TOWN0.NAME = 'a' AND TRIP0.BUS_ID = BUS0.ID AND TRIP0.ORIGIN = TOWN0.ID"
    )


@pytest.mark.parametrize("query", OTHER_SQL, ids=range(len(OTHER_SQL)))
def test_sql_in_any_other_style_is_restored_exactly(codec, query):
    assert codec.decode(codec.encode(tokens(query))) == tokens(query)


def test_damaged_output_decodes_to_tokens_that_can_be_written(codec):
    rng = random.Random(0)
    forms = [compact.split() for _, compact in PAIRS.values()]
    vocabulary = sorted({token for form in forms for token in form} | {"NOT", ",", "<verbatim>"})
    for _ in range(1000):
        damaged = list(rng.choice(forms))
        for _ in range(rng.randrange(8)):
            start = rng.randrange(len(damaged) + 1)
            damaged[start : start + rng.randrange(3)] = rng.choices(vocabulary, k=rng.randrange(3))
        decoded = codec.decode(damaged)
        assert all(decoded)
        SQL.write(decoded)


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("(", ""),
        ("", ")"),
        ("NAME <and>", ""),
        ("ORIGIN", "NAME"),
        ("HOUR = ( SELECT HOUR FROM TRIP WHERE", ") AND <same> AND <same>"),
    ],
)
def test_a_parser_stuck_in_a_loop_overflows_nothing(codec, opening, closing):
    looped = f"SELECT ID FROM TRIP WHERE {f'{opening} ' * 300} {f'{closing} ' * 300}".split()
    assert len(codec.decode(looped)) < 30 * len(looped)


@pytest.mark.parametrize(
    ("meanings", "formalism"),
    [([tokens(query) for query in OTHER_SQL[:2]], SQL), ([], SQL), ([["a", "b"]], Tokens())],
)
def test_the_codec_is_the_identity_where_nothing_is_gained(meanings, formalism):
    codec = learn_compact(meanings, formalism)
    assert codec == Codec()
    assert codec.encode(("a", "(")) == codec.decode(("a", "(")) == ["a", "("]


def test_a_codec_survives_json(codec):
    for original in (codec, Codec()):
        assert codecs.from_json(json.loads(json.dumps(original.to_json()))) == original


def test_geoquery_loses_nearly_half_its_tokens_and_gets_them_back(corpora):
    corpus = CORPORA["geo_sql"]
    meanings = [SQL.tokenize(pair.meaning) for pair in corpus.load("query", 0)["train"]]
    codec = learn_compact(meanings, corpus.formalism)
    compact = [codec.encode(meaning) for meaning in meanings]
    assert [codec.decode(form) for form in compact] == meanings
    assert sum(map(len, compact)) < 0.55 * sum(map(len, meanings))
