import pytest


@pytest.mark.parametrize(
    "question",
    ["How many trips did Grey Heron make?", "how many trips did grey heron make"],
)
def test_an_unknown_name_is_not_taken_for_one_that_begins_alike(answer, question):
    assert '"heron"' in answer(question).objections.lower()


def test_a_verb_may_follow_a_part_of_a_name(answer):
    assert not answer("How many trips did Puffin complete in 2031?").objections


@pytest.mark.parametrize(
    "question",
    [
        "Which ferries go to Tolmar but not to Lunde?",
        "Which ferries go to both Lunde and Tolmar?",
        "Which harbours have both a red and a blue ferry?",
    ],
)
def test_none_or_both_of_the_joined_rows_is_not_answered_as_some(answer, question):
    assert "one by one" in answer(question).objections


@pytest.mark.parametrize(
    "question",
    ["ferries with trips that were not in April 2031", "How many trips did not go to Lunde?"],
)
def test_a_negation_may_be_about_each_row_that_is_named_before_it(answer, question):
    assert not answer(question).objections


@pytest.mark.parametrize("day", ["31 April 2031", "April 31"])
def test_a_day_that_does_not_exist_is_not_read_as_a_number_and_a_month(answer, day):
    assert '"April"' in answer(f"How many trips on {day}?").objections


def test_one_word_is_not_both_a_cell_and_a_superlative(untrained, ferries):
    answer = untrained(ferries.pairs, "UPDATE ferries SET name = 'Max' WHERE id = 1")
    assert vars(answer("max fare")) == {"sql": "SELECT MAX(fare) FROM trips", "objections": ""}
    assert not answer("What is the highest fare of Max?").objections
    assert not answer("How many seats does Max have?").objections


def test_none_of_a_number_is_not_taken_as_null_where_rows_have_zero(untrained, ferries):
    answer = untrained(ferries.pairs, "UPDATE trips SET rating = 0 WHERE id = 1")
    assert "0 or missing" in answer("How many trips have no rating?").objections
    assert not answer("How many trips have a missing rating?").objections


def test_a_comparison_with_a_subquery_needs_a_word_that_compares(answer):
    best = answer("ferries with average seats")
    assert best.objections or "(SELECT AVG" not in best.sql


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("How many ferries in 2031?", "is about ferries.launch_date"),
        ("ferries older than 30 years", '"30 years" is about'),
        ("Which ferry is the tallest?", '"tallest" compares'),
        ("ferries with trips in March but no trips in April", "rows"),
    ],
)
def test_a_column_or_a_scope_that_would_be_a_guess_is_objected_to(with_crew, question, reason):
    assert reason in with_crew(question).objections


def test_a_lone_surrogate_never_reaches_a_query(answer):
    assert answer("ferries whose name starts with '\ud800'").objections


@pytest.mark.parametrize(
    "question", ["ferries with no trips in 2031", "ferries that had no trips over 100"]
)
def test_rows_that_the_question_denies_are_never_required(untrained, ferries, question):
    added = "ALTER TABLE ferries ADD built TEXT DEFAULT '2031-01-05'"
    best = untrained(ferries.pairs, added)(question)
    assert best.objections or "id IN (" not in best.sql


def test_a_number_is_not_compared_with_a_column_in_another_unit(untrained, ferries):
    answer = untrained(ferries.pairs, "ALTER TABLE trips ADD distance_km INTEGER DEFAULT 20")
    assert "not measured in" in answer("trips with a distance over 20 miles").objections
    assert not answer("trips with a distance over 20 km").objections


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Is Grey Puffin bigger than Evening Skua?", 'no comparison for "bigger"'),
        ("ferries with fewer than 2 trips in April 2031", "count is 0"),
        ("How many ferries have more than 1 trip?", "not count them"),
        ("ferries with more seats than the average red ferry", 'average of "red"'),
    ],
)
def test_a_comparison_that_clauses_cannot_make_is_objected_to(answer, question, reason):
    assert reason in answer(question).objections
