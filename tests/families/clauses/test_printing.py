import pytest

SHOWN = "the 2 red ferries with the most seats"
ASKED = "the 3 blue ferries with the fewest seats"


@pytest.mark.parametrize(
    ("dialect", "form"),
    [
        (
            "sqlite",
            "SELECT `name` FROM `ferries` WHERE `colour` = '{}' ORDER BY `seats` {} LIMIT {}",
        ),
        ("sqlite", 'SELECT name FROM ferries WHERE colour = "{}" ORDER BY seats {} LIMIT {}'),
        ("mysql", "SELECT name FROM `ferries` WHERE colour = '{}' ORDER BY seats {} LIMIT {};"),
        (
            "postgres",
            """SELECT "name" FROM "ferries" WHERE "colour" = '{}' ORDER BY "seats" {} """
            "FETCH FIRST {} ROWS ONLY",
        ),
        (
            "oracle",
            "select name from ferries where colour = '{}' order by seats {} "
            "fetch first {} rows only",
        ),
        (
            "tsql",
            "SELECT TOP {2} [name] FROM [ferries] WHERE [colour] = '{0}' ORDER BY [seats] {1}",
        ),
    ],
)
def test_quotes_and_limits_are_written_as_in_the_pairs(untrained, dialect, form):
    answer = untrained({SHOWN: form.format("red", "DESC", 2)}, dialect=dialect)
    assert answer(ASKED).sql.lower() == form.format("blue", "ASC", 3).lower()


def test_backticks_stay_in_a_subquery_and_an_alias(untrained):
    form = "SELECT COUNT(*) AS `how many` FROM `trips` WHERE `fare` {} "
    form += "(SELECT AVG(`fare`) FROM `trips` WHERE `minutes` IS NOT NULL)"
    answer = untrained({"How many trips have a fare above average?": form.format(">")})
    sql = answer("How many trips have a fare below average?").sql
    assert "`fare` < (SELECT AVG(`fare`) FROM `trips`" in sql and '"' not in sql


def test_ilike_and_true_are_written_if_the_pairs_write_them(untrained):
    form = "SELECT name FROM ferries WHERE electric = TRUE AND name ILIKE '{}%'"
    question = "electric ferries whose name starts with {}"
    answer = untrained({question.format("Gr"): form.format("Gr")}, dialect="postgres")
    assert answer(question.format("Ev")).sql == form.format("Ev")


@pytest.mark.parametrize(
    ("dialect", "mark", "text", "literal"),
    [("mysql", "'", "a\\b", "'%a\\\\b%'"), ("sqlite", '"', 'a"b', """'%a"b%'""")],
)
def test_a_text_cannot_end_its_literal_in_any_dialect(untrained, dialect, mark, text, literal):
    pairs = {"red ferries": f"SELECT name FROM ferries WHERE colour = {mark}red{mark}"}
    answer = untrained(pairs, dialect=dialect)
    assert answer(f"ferries whose name contains '{text}'").sql.endswith(f"LIKE {literal}")
