import hypothesis
import pytest
from hypothesis import strategies

FERRY = "FROM trips AS t JOIN ferries AS f ON f.id = t.ferry_id"
NAMES = "SELECT name FROM ferries"
COUNT = "SELECT COUNT(*) FROM trips"


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("What is the highest fare?", "SELECT MAX(fare) FROM trips"),
        ("What ferry has the fewest seats?", f"{NAMES} ORDER BY seats LIMIT 1"),
        ("list the distinct islands", "SELECT DISTINCT island FROM harbours"),
        ("red ferries with at most 50 seats", f"{NAMES} WHERE colour = 'red' AND seats <= 50"),
        ("ferries that are neither red nor blue", f"{NAMES} WHERE colour NOT IN ('red', 'blue')"),
        (
            "ferries that are green or have under 50 seats",
            f"{NAMES} WHERE colour = 'green' OR seats < 50",
        ),
        ("ferries with between 150 and 50 seats", f"{NAMES} WHERE seats BETWEEN 50 AND 150"),
        ("ferries whose name starts with Ev", f"{NAMES} WHERE name LIKE 'Ev%'"),
        ("list the electric ferries", f"{NAMES} WHERE electric = 1"),
        ("ferries in group beta", f"{NAMES} WHERE \"group\" = 'beta'"),
        ("How many trips have no rating?", f"{COUNT} WHERE rating IS NULL"),
        ("How many trips took over 2 hours?", f"{COUNT} WHERE minutes > 120"),
        ("Which ferries have no trips?", f"{NAMES} WHERE id NOT IN (SELECT ferry_id FROM trips)"),
        (
            "How many trips have a fare below average?",
            f"{COUNT} WHERE fare < (SELECT AVG(fare) FROM trips)",
        ),
        (
            "How many trips were there last month?",
            f"{COUNT} WHERE sailed >= '2031-04-01' AND sailed < '2031-05-01'",
        ),
        (
            "Which ferries have at least 2 trips?",
            f"SELECT f.name, COUNT(*) {FERRY} GROUP BY f.name HAVING COUNT(*) >= 2",
        ),
        (
            "Which 2 colours have the lowest average rating?",
            f"SELECT f.colour, ROUND(AVG(t.rating), 1) {FERRY} GROUP BY f.colour "
            "ORDER BY AVG(t.rating) LIMIT 2",
        ),
    ],
)
def test_clauses_that_no_pair_has_are_written_in_the_style_of_the_pairs(answer, question, sql):
    assert vars(answer(question)) == {"sql": sql, "objections": ""}


@pytest.mark.parametrize("said", ["otters pride", "Oter's Pride", "Pride"])
def test_a_name_may_be_misspelt_or_partial(answer, said):
    assert answer(f"colour of {said}").sql.endswith("WHERE name = 'Otter''s Pride'")


def test_a_users_text_is_quoted_and_its_wildcards_are_escaped(answer):
    sql = answer("""ferries whose name contains "5%' OR ⟦x⟧ --" """).sql
    assert sql == f"{NAMES} WHERE name LIKE '%5!%'' OR ⟦x⟧ --%' ESCAPE '!'"


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Who is the captain of Grey Puffin?", '"captain"'),
        ("How many trips were cancelled?", '"cancelled"'),
        ("How many trips go to Atlantis?", '"Atlantis"'),
        ("What is the median fare?", '"median"'),
        ("Which ferry is Grey Puffin?", "only repeat"),
        ("?", "does not account"),
        ("list the ferries, 31", '"31" is a number of'),
    ],
)
def test_what_the_database_or_the_clauses_lack_is_objected_to(answer, question, reason):
    assert reason in answer(question).objections


@pytest.mark.parametrize(
    ("shown", "written"),
    [
        (
            "sailed BETWEEN '2031-03-01' AND '2031-03-31'",
            "sailed BETWEEN '2031-04-01' AND '2031-04-30'",
        ),
        ("strftime('%Y-%m', sailed) = '2031-03'", "strftime('%Y-%m', sailed) = '2031-04'"),
        ("sailed LIKE '2031-03%'", "sailed LIKE '2031-04%'"),
    ],
)
def test_a_period_takes_the_form_of_the_pairs(untrained, shown, written):
    answer = untrained({"How many trips in March 2031?": f"{COUNT} WHERE {shown}"})
    assert answer("How many trips last month?").sql == f"{COUNT} WHERE {written}"


def test_a_largest_value_is_among_the_rows_that_are_asked_about(untrained):
    largest = f"{NAMES} WHERE seats = (SELECT MAX(seats) FROM ferries)"
    answer = untrained({"Which ferry has the most seats?": largest})
    best = answer("Which red ferry has the most seats?").sql
    assert "FROM ferries WHERE colour = 'red')" in best or "ORDER BY seats DESC" in best


def test_empty_groups_are_kept_if_the_pairs_keep_them(untrained):
    joined = "FROM ferries f LEFT JOIN trips t ON t.ferry_id = f.id"
    answer = untrained({"trips per ferry": f"SELECT f.name, COUNT(t.id) {joined} GROUP BY f.id"})
    expected = f"SELECT f.colour, COUNT(t.id) {joined} GROUP BY f.colour"
    assert answer("number of trips per colour").sql == expected


WORDS = """how many average highest not no or and per with over under between ferries trips harbours
seats fare rating colour electric origin red Lunde 2 50 2031 since contains 'x' sorted"""


@hypothesis.settings(max_examples=60)
@hypothesis.given(strategies.lists(strategies.sampled_from(WORDS.split()), min_size=1, max_size=10))
def test_any_words_give_a_query_that_runs(answer, words):
    assert answer(" ".join(words)).sql.startswith("SELECT")


def test_listed_periods_are_alternatives_and_share_their_year(answer):
    assert answer("How many trips in January and March 2030?").sql == (
        f"{COUNT} WHERE sailed >= '2030-01-01' AND sailed < '2030-02-01' "
        "OR sailed >= '2030-03-01' AND sailed < '2030-04-01'"
    )


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("highest paid sailor", "SELECT name FROM sailors ORDER BY wage DESC LIMIT 1"),
        ("highest sailor wage", "SELECT MAX(wage) FROM sailors"),
        (
            "sailors paid more than average",
            "SELECT name FROM sailors WHERE wage > (SELECT AVG(wage) FROM sailors)",
        ),
    ],
)
def test_the_head_noun_says_whether_rows_or_a_number_are_asked_for(with_crew, question, sql):
    assert vars(with_crew(question)) == {"sql": sql, "objections": ""}


def test_a_number_is_compared_with_its_average_though_no_pair_does_that(untrained):
    answer = untrained({"How many trips are there?": COUNT})
    expected = f"{NAMES} WHERE seats < (SELECT AVG(seats) FROM ferries)"
    assert answer("ferries with fewer seats than average").sql == expected


@pytest.mark.parametrize(
    ("bound", "test"), [("fewer than 2", "< 2"), ("no more than 2", "<= 2"), ("at most 2", "<= 2")]
)
def test_an_upper_bound_on_a_count_keeps_the_rows_with_none(answer, bound, test):
    assert answer(f"Which ferries have {bound} trips?").sql == (
        "SELECT f.name, COUNT(t.id) FROM ferries AS f LEFT JOIN trips AS t ON f.id = t.ferry_id "
        f"GROUP BY f.name HAVING COUNT(t.id) {test}"
    )
