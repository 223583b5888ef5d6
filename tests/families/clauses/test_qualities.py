import pytest


@pytest.fixture(scope="module")
def with_leases(untrained, ferries):
    return untrained(ferries.pairs, "ALTER TABLE ferries ADD leased TEXT DEFAULT '2031-01-05'")


@pytest.mark.parametrize("question", ["What is the wage of Grey Puffin?", "Grey Puffin's job"])
def test_a_named_thing_lacks_the_qualities_of_other_things(with_crew, question):
    assert "a column of sailors" in with_crew(question).objections


@pytest.mark.parametrize(
    "question",
    ["wages of the sailors of Grey Puffin", "fares of Grey Puffin", "What colour is Bea Tarn?"],
)
def test_named_rows_events_and_the_texts_of_a_parent_are_reached(with_crew, question):
    assert not with_crew(question).objections


def test_a_date_of_birth_is_no_answer_to_how_old(with_crew):
    assert "asks for an age" in with_crew("How old is Bea Tarn?").objections
    assert not with_crew("birth date of Bea Tarn").objections


def test_a_thing_is_as_old_as_the_date_of_its_origin_and_no_other(with_crew, with_leases):
    assert not with_crew("oldest sailor").objections
    assert '"oldest" compares' in with_leases("oldest ferry").objections
