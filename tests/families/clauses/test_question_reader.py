import pytest

SAILORS = "SELECT name FROM sailors"


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("wage of Mr O'Dowd", "SELECT wage FROM sailors WHERE name = 'Una O''Dowd'"),
        ("list the stokers", f"{SAILORS} WHERE job IN ('Chief Stoker', 'Second Stoker')"),
        ("sailors older than 30", f"{SAILORS} WHERE birth_date < '2001-05-14'"),
        ("sailors at most 25 years old", f"{SAILORS} WHERE birth_date >= '2006-05-14'"),
        ("the youngest cook", f"{SAILORS} WHERE job = 'Cook' ORDER BY birth_date DESC LIMIT 1"),
        ("What is Max's wage?", "SELECT wage FROM sailors WHERE name = 'Max'"),
        ("How many trips lasted over an hour?", "SELECT COUNT(*) FROM trips WHERE minutes > 60"),
        ("How many trips have no stops?", "SELECT COUNT(*) FROM trips WHERE stops = 0"),
    ],
)
def test_a_value_is_read_as_the_database_holds_it(with_crew, question, sql):
    assert vars(with_crew(question)) == {"sql": sql, "objections": ""}


def test_a_surname_is_no_plural_of_another(with_crew):
    assert '"Williams"' in with_crew("wage of Williams").objections


def test_each_month_of_a_list_is_a_period(answer):
    sql = answer("How many trips in January, March and May 2030?").sql
    assert [f">= '2030-0{month}-01'" in sql for month in (1, 3, 5)] == [True] * 3
