import pytest

from data_pipeline.errors import MeaningError
from data_pipeline.example import Example
from data_pipeline.execution.tables import TableExecutor, answer, finds_rows, official
from data_pipeline.table import Table

TABLE = Table(
    ["Moon", "Planet", "Radius", "moon"],
    [
        ["Io", "Jupiter", "1,822", "x'); DROP TABLE t; --"],
        ["Élara", "Jupiter", 40, 7],
        ["Rhea", "Saturn", "764.0", None],
        ["Pan", "Saturn", None, None],
    ],
)


def query(selected, where=""):
    return f'SELECT {selected} FROM "table"' + (where and f" WHERE {where}")


@pytest.mark.parametrize(
    ("selected", "where", "cells"),
    [
        ('"Moon"', "\"Planet\" = 'JUPITER'", ["Io", "Élara"]),
        ('"Radius"', "\"Moon\" = 'e\u0301lara'", [40]),
        ('"Moon"', '"Radius" > 100 AND "Radius" < \'1,000\'', ["Rhea"]),
        ('"Moon"', "\"Radius\" = '764 km'", ["Rhea"]),
        ('"Moon"', "\"moon 2\" = 'x''); drop table t; --'", ["Io"]),
        ('"Moon"', '"moon 2" = 7', ["Élara"]),
        ('"Moon"', '"Radius" > 9000', []),
        ('MAX("Radius")', "", ["1,822"]),
        ('MIN("Radius")', "\"Planet\" = 'saturn'", ["764.0"]),
        ('MAX("Radius")', '"Radius" > 9000', [None]),
        ('COUNT("Moon")', "", [4]),
        ('SUM("Radius")', "", [2626]),
        ('AVG("Radius")', '"Radius" < 800', [402]),
    ],
)
def test_answers_ignore_case_compare_numbers_and_keep_the_cells(selected, where, cells):
    assert answer(query(selected, where), TABLE)[1] == cells


def test_typographic_quotes_and_spaces_match_plain_ones():
    table = Table(["Name"], [["Ann\u00a0O’Neil"]])
    assert answer(query('COUNT("Name")', "\"Name\" = 'ann o''neil'"), table)[1] == [1]


def test_values_are_respelled_so_that_the_query_runs_on_the_users_own_database():
    asked = query('"Moon"', "\"Planet\" = 'saturn' AND \"Radius\" > '-1,500km'")
    assert answer(asked, TABLE)[0] == query('"Moon"', '"Planet" = \'Saturn\' AND "Radius" > -1500')


@pytest.mark.parametrize(
    "codes", [("02134", "2134"), ("3.10", "3.1"), ("12345678901234567890", "12345678901234567891")]
)
def test_codes_that_are_the_same_number_each_match_their_own_row(codes):
    table = Table(["Code", "Name"], list(zip(codes, "ab", strict=True)))
    for code, name in table.rows:
        written, cells = answer(query('"Name"', f"\"Code\" = '{code}'"), table)
        assert cells == [name] and code in written


@pytest.mark.parametrize(
    "cells", [("180 cm", "95 cm"), ("R$ 100", "R$ 95"), ("1.200,00 zł", "95,00 zł")]
)
def test_amounts_in_one_unit_are_compared_as_numbers(cells):
    table = Table(["Size"], [[cell] for cell in (*cells, None)])
    for asked in (query('MAX("Size")'), query('"Size"', '"Size" > 99')):
        found = TableExecutor().run(asked, table)
        assert (found.rows, found.warnings) == (((cells[0],),), ())


def test_amounts_in_several_units_get_a_warning():
    (warning,) = TableExecutor().run(query('MAX("A")'), Table(["A"], [["1 km"], ["9 m"]])).warnings
    assert "alphabetical order" in warning


@pytest.mark.parametrize(("value", "count"), [("100", 0), ("100 cm", 0), ("1 m", 1), ("2k", 1)])
def test_a_value_in_another_unit_than_its_column_gets_a_warning(value, count):
    table = Table(["A"], [["95 cm"], ["120 cm"]])
    assert len(TableExecutor().run(query('"A"', f"\"A\" > '{value}'"), table).warnings) == count


def test_a_count_of_no_rows_finds_none():
    assert finds_rows(query('COUNT("Moon")', '"Radius" > 900'), TABLE)
    assert not finds_rows(query('COUNT("Moon")', '"Radius" > 9000'), TABLE)


def test_a_gap_among_numbers_is_no_text():
    table = Table(["Age"], [[3.0], [float("nan")], ["N/A"], [10]])
    assert answer(query('MAX("Age")'), table)[1] == [10]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("DROP TABLE t", "is not like SELECT"),
        (query('"Mass"'), "no column"),
        (query('"Moon"', "\"Radius\" = 'big'"), "'big' is not one"),
        (query('SUM("Planet")'), "'Planet' holds text"),
    ],
)
def test_a_query_that_fails_says_why(text, cause):
    with pytest.raises(MeaningError, match=cause):
        answer(text, TABLE)


def test_a_prediction_is_right_if_it_gives_the_gold_answer():
    compare, gold = TableExecutor().compare, query('"Moon"', '"Radius" > 1000')
    example = Example("", gold, context=TABLE)
    assert compare(query('"Moon"', "\"Moon\" = 'io'"), example) is True
    assert compare(query('"Moon"'), example) is False
    assert compare("SELECT", example) is False
    assert compare(gold, Example("", query('"Mass"'), context=TABLE)) is None
    assert compare(gold, Example("", gold, context=Table(TABLE.header))) is None


def test_the_official_format_numbers_columns_and_operators():
    line = official(query('COUNT("moon 2")', '"Radius" < 50'), TABLE)
    assert line == {"query": {"sel": 3, "agg": 3, "conds": [[2, 2, "50"]]}}
    assert official(query('"Mass"'), TABLE) == {"error": 'the table has no column "Mass"'}
    assert list(official("", TABLE)) == ["error"]
