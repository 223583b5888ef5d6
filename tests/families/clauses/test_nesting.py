import pytest

NONE_OF = "SELECT name FROM ferries WHERE id NOT IN"


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("ferries without a cook", f"{NONE_OF} (SELECT ferry_id FROM sailors WHERE job = 'Cook')"),
        (
            "ferries with no trips in April 2031",
            f"{NONE_OF} (SELECT ferry_id FROM trips "
            "WHERE sailed >= '2031-04-01' AND sailed < '2031-05-01')",
        ),
        (
            "ferries not seen in April 2031",
            f"{NONE_OF} (SELECT ferry_id FROM trips "
            "WHERE sailed >= '2031-04-01' AND sailed < '2031-05-01')",
        ),
        (
            "ferries with no fines",
            "SELECT f.name FROM ferries AS f WHERE f.id NOT IN "
            "(SELECT s.ferry_id FROM sailors AS s JOIN fines AS f2 ON s.id = f2.sailor_id)",
        ),
    ],
)
def test_rows_that_are_denied_must_all_be_absent(with_crew, question, sql):
    assert vars(with_crew(question)) == {"sql": sql, "objections": ""}


def test_a_denial_reaches_along_further_keys(answer):
    assert answer("How many ferries did not go to Lunde?").sql == (
        "SELECT COUNT(*) FROM ferries AS f WHERE f.id NOT IN (SELECT t.ferry_id FROM trips AS t "
        "JOIN harbours AS d ON d.id = t.destination_id WHERE d.name = 'Lunde')"
    )


def test_a_sum_that_no_subquery_can_mend_is_objected_to(with_crew):
    best = with_crew("total seats of ferries that are blue or have a cook")
    assert best.objections or "JOIN" not in best.sql


def test_a_sum_takes_a_row_once_however_many_rows_select_it(with_crew):
    assert with_crew("total seats of ferries with a cook").sql == (
        "SELECT SUM(seats) FROM ferries "
        "WHERE id IN (SELECT ferry_id FROM sailors WHERE job = 'Cook')"
    )


def test_a_sum_takes_a_row_each_time_if_the_pairs_do(untrained):
    joined = "SELECT SUM(f.seats) FROM trips t JOIN ferries f ON t.ferry_id = f.id WHERE t.fare"
    answer = untrained({"total seats of trips with a fare over 20": f"{joined} > 20"})
    assert answer("total seats of trips with a fare under 13").sql == f"{joined} < 13"
