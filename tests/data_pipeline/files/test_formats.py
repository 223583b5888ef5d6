import json

import pytest

from data_pipeline import InputError

CHUNKS = [{"data": [{"text": "brew "}, {"text": "mint", "entity": "tea"}]}]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (json.dumps({"Brew": CHUNKS}, indent=1), "Snips's JSON"),
        (json.dumps({"intents": {"Brew": {"utterances": CHUNKS}}, "entities": {}}), "Snips's JSON"),
        (json.dumps({"rasa_nlu_data": {"common_examples": []}}), "Rasa's JSON"),
        ("## intent:brew\n- brew [mint](tea), please\n", "Rasa's Markdown"),
    ],
)
def test_a_format_that_is_not_read_is_refused_by_name(pairs, text, name):
    with pytest.raises(InputError, match=f"is {name}, which is not read"):
        pairs(text)


def test_rows_of_no_known_shape_are_refused_with_their_fields_and_the_shapes(read_rows):
    with pytest.raises(
        InputError, match=r"line 1: .* among 'text', 'reply'.* an intent with slots"
    ):
        read_rows({"text": "tea", "reply": "ok"})


@pytest.mark.parametrize(
    "row",
    [
        {"text": "hi", "tool_calls": []},
        {"messages": [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "Hi."}]},
    ],
)
def test_a_file_with_no_call_at_all_is_refused(read_rows, row):
    with pytest.raises(InputError, match=r"every meaning is \[\]"):
        read_rows(row, row, skip_bad_rows=True)
