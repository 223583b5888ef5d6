import json

import pytest

from data_pipeline import InputError

MARKED = "wake me at [time : six: thirty]"
PAIR = ("wake me at six: thirty", '{"intent": "alarm", "slots": {"time": "six: thirty"}}')


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"id": "1", "intent": "alarm", "utt": PAIR[0], "annot_utt": MARKED}),
        f"text,intent\n{MARKED},alarm",
        f"{MARKED}\talarm",
    ],
)
def test_marked_words_become_slots(pairs, text):
    assert pairs(text) == [PAIR]


def test_brackets_beside_a_structured_meaning_are_text(pairs):
    assert pairs(f"{MARKED}\tf(x)") == [(MARKED, "f(x)")]


def test_a_broken_mark_is_refused(pairs):
    with pytest.raises(InputError, match="line 3: a bracket is not part of a slot"):
        pairs(f"text,intent\n{MARKED},alarm\nat [time six],alarm")
