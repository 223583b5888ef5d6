import contextlib
import sqlite3

import pytest

from data_pipeline.errors import MeaningError
from data_pipeline.formalisms import TableSql, detect, tree
from data_pipeline.formalisms.table_sql import Condition, Query, column_token

SQL = TableSql()
GOLD = """SELECT MAX("Mass") FROM "table" WHERE "Planet" = 'Saturn' AND "Found" > 1700"""
ODD = ['a "b" c', "it's", "table", """x" = 1 AND "y""", "' AND \"a\" = '", "(", "two\nlines"]


@pytest.mark.parametrize("text", [*ODD, "21", "-2.5", "2.50", "007", "-0", "1,200", "9" * 30])
@pytest.mark.parametrize("aggregator", ["SELECT", "MIN"])
def test_any_name_or_value_makes_valid_sql_that_reads_back(aggregator, text):
    query = Query(aggregator, text, (Condition(text, "=", text),) * 2)
    meaning = query.write()
    assert Query.read(meaning) == query
    assert tree.tokens(SQL.parse(meaning)) == SQL.tokenize(meaning)
    assert SQL.write(SQL.tokenize(meaning)) == meaning
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f'CREATE TABLE "table" ({column_token(text)} TEXT)')
        connection.execute('INSERT INTO "table" VALUES (?)', [text])
        assert connection.execute(meaning).fetchall() == [(text,)]


def test_columns_are_symbols_and_values_are_entities_that_imply_them():
    parsed = SQL.parse(GOLD)
    assert tree.symbols(parsed) == ['"Mass"', '"Planet"', '"Found"']
    entities = [(leaf.phrase, leaf.implies) for leaf in tree.entities(parsed)]
    assert entities == [("saturn", '"Planet"'), ("1700", '"Found"')]
    assert tree.symbols(SQL.parse('SELECT "Mass" FROM "table"')) == ['"Mass"']


def test_conditions_commute():
    head, where = GOLD.split(" WHERE ")
    swapped = f"{head} WHERE {' AND '.join(where.split(' AND ')[::-1])}"
    assert tree.normal_form(SQL.parse(swapped)) == tree.normal_form(SQL.parse(GOLD))
    assert all(SQL.measures(swapped, GOLD).values())


@pytest.mark.parametrize(
    ("old", "new", "exact", "where"),
    [
        ("'Saturn'", "'SATURN'", True, True),
        ("1700", "'1700'", True, True),
        ("MAX", "MIN", False, True),
        ('"Mass"', '"Found"', False, True),
        (">", "<", False, False),
        ("WHERE", "", False, False),
    ],
)
def test_measures_ignore_only_the_case_and_quoting_of_values(old, new, exact, where):
    expected = {"exact_match": exact, "normalized_match": exact, "where_accuracy": where}
    assert SQL.measures(GOLD.replace(old, new), GOLD) == expected


def test_a_query_with_a_token_missing_is_malformed():
    tokens = SQL.tokenize(GOLD)
    for gap in range(len(tokens)):
        with pytest.raises(MeaningError):
            SQL.parse(SQL.write(tokens[:gap] + tokens[gap + 1 :]))


def test_users_pairs_are_never_taken_for_it():
    assert detect([GOLD]).name == "sql"
