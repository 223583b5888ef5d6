import pytest


@pytest.mark.parametrize(
    "question",
    ["How many trips did Grey Heron make?", "how many trips did grey heron make"],
)
def test_an_unknown_name_is_not_taken_for_one_that_begins_alike(answer, question):
    assert '"heron"' in answer(question).objections.lower()


def test_a_verb_may_follow_a_part_of_a_name(answer):
    assert not answer("How many trips did Puffin complete in 2031?").objections
