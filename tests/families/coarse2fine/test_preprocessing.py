import json
import random

import pytest

from data_pipeline.errors import InputError
from data_pipeline.example import Example
from data_pipeline.formalisms import TableSql
from data_pipeline.formalisms.table_sql import Condition, Query
from data_pipeline.table import Table
from semtag_jax.families.coarse2fine.preprocessing import TablePreprocessor

PREPROCESSOR = TablePreprocessor(TableSql())
TABLE = Table(["Club", "Wins", "Losses", "Set 2", "Score"])


def instance(question, *conditions, **options):
    query = Query("COUNT", "Club", tuple(Condition(*condition) for condition in conditions))
    return PREPROCESSOR.instance(Example(question, query.write(), context=TABLE), **options)


def test_conditions_come_in_the_order_of_the_question():
    result = instance("Over 3 wins for Elm Park?", ("Club", "=", "elm park"), ("Wins", ">", "3"))
    assert result.words == ("over", "3", "wins", "for", "elm", "park", "?")
    assert result.copies[:2] == ("0:Over", "1:3")
    assert result.columns[:2] == ('"Club"', '"Wins"')
    assert result.tokens == (
        *("COUNT", '"Club"', "WHERE > ="),
        *('"Wins"', "1:3", "1:3"),
        *('"Club"', "4:Elm", "5:Park"),
    )
    assert result.symbols == ('"Club"', '"Wins"')
    assert result.links == ((1, '"Wins"'), (4, '"Club"'), (5, '"Club"'))


@pytest.mark.parametrize("value", ["İz  Bay (B)", "O'Hare Jr.", "5:30", "-2.50", "e\u0301\u00a0½"])
def test_a_value_is_written_as_the_question_has_it(value):
    question = f"Who is {value}?"
    (reading,) = PREPROCESSOR.readings(question, TABLE)
    written = PREPROCESSOR.write(instance(question, ("Club", "=", value)).tokens, reading.constants)
    assert Query.read(written) == Query("COUNT", "Club", (Condition("Club", "=", value),))


@pytest.mark.parametrize(
    ("question", "places"),
    [
        ("losses of 2 and wins of 2", {"Wins": 6, "Losses": 2}),
        ("2 losses and 2 wins", {"Wins": 3, "Losses": 0}),
        ("2 and 2", {"Wins": 0, "Losses": 2}),
        ("wins 2-1 in all 2", {"Wins": 6}),
        ("set 2 of 2", {"Set 2": 3}),
    ],
)
def test_a_repeated_value_is_placed_near_its_column(question, places):
    links = instance(question, *((column, "=", "2") for column in places)).links
    assert {column.strip('"'): position for position, column in links} == places


def test_a_value_that_is_not_said_takes_the_closest_words():
    tokens = instance("Who beat St. Olave, then?", ("Club", "=", "st olave")).tokens
    assert tokens[-2:] == ("2:St", "4:Olave")
    assert len(instance("Who", ("Club", "=", ""), ("Wins", "=", "a b c d e f")).tokens) == 9


def test_any_tokens_can_be_written():
    (reading,) = PREPROCESSOR.readings("Elm Park: who?", TABLE)
    good = ["MAX", '"Wins"', "WHERE =", '"Club"', "1:Park", "0:Elm"]
    assert PREPROCESSOR.write(good, reading.constants).endswith("\"Club\" = 'Elm Park'")
    generator = random.Random(0)
    for _ in range(500):
        tokens = good.copy()
        tokens[generator.randrange(6)] = generator.choice([*good, "", '"', "9:x", "WHERE x", "2::"])
        assert isinstance(
            PREPROCESSOR.write(tokens[: generator.randrange(9)], reading.constants), str
        )


def test_what_the_models_cannot_take_is_refused():
    with pytest.raises(InputError, match="--table"):
        PREPROCESSOR.readings("Who won?")
    with pytest.raises(InputError, match="no words"):
        PREPROCESSOR.readings(" ? ", TABLE)
    with pytest.raises(InputError, match="over 512 words"):
        PREPROCESSOR.readings("a " * 513, TABLE)
    with pytest.raises(InputError, match='"Draws"'):
        instance("2 draws", ("Draws", "=", "2"))
    with pytest.raises(InputError, match="more than 4 conditions"):
        instance("2 wins", *[("Wins", "=", "2")] * 5)
    assert len(instance("2 wins", *[("Wins", "=", "2")] * 5, held_out=True).tokens) == 18


def test_it_survives_json():
    copy = TablePreprocessor.from_json(json.loads(json.dumps(PREPROCESSOR.to_json())))
    assert (type(copy), copy.formalism) == (TablePreprocessor, TableSql())
