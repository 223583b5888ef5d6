import json

import pytest

from data_pipeline.formalisms import Sql, codecs
from data_pipeline.formalisms.sql.joined_aliases import JoinedAliases

CODEC = JoinedAliases()


def test_a_qualifier_and_a_declaration_are_one_token_each():
    tokens = Sql().tokenize("SELECT MOONalias10.MASS FROM MOON AS MOONalias10")
    encoded = CODEC.encode(tokens)
    assert encoded == ["SELECT", "MOON alias10 .", "MASS", "FROM", "MOON AS MOON alias10"]
    assert CODEC.decode(encoded) == tokens


def test_the_connective_in_front_joins_them():
    tokens = Sql().tokenize("FROM A, B AS Balias0 WHERE X = 1 AND Balias0.Y = Balias0.Z")
    encoded = CODEC.encode(tokens)
    assert encoded[2] == ", B AS B alias0"
    assert encoded[-4:] == ["AND B alias0 .", "Y", "= B alias0 .", "Z"]
    assert CODEC.decode(encoded) == tokens


@pytest.mark.parametrize(
    "query",
    [
        "SELECT T1.mass FROM moon AS T1",
        "SELECT MASS FROM MOON AS STARalias0",
        "SELECT MASS FROM MOON WHERE NAME = 'MOON alias0 .'",
        "SELECT MAX(MASS) AS DERIVED_FIELDalias0 FROM MOON",
    ],
)
def test_all_else_is_left_alone(query):
    tokens = Sql().tokenize(query)
    assert CODEC.encode(tokens) == CODEC.decode(tokens) == tokens


def test_it_survives_json():
    assert codecs.from_json(json.loads(json.dumps(CODEC.to_json()))) == CODEC
