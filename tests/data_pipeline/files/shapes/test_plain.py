import json

import pytest

BREW = {"name": "brew", "arguments": {"tea": "thé", "cups": [2, None]}}
ENCODED = BREW | {"arguments": json.dumps(BREW["arguments"])}


@pytest.mark.parametrize(
    ("row", "meaning"),
    [
        ({"text": "tea", "meaning": BREW}, BREW),
        (["tea", BREW], BREW),
        ({"query": "tea", "answers": [BREW, BREW], "tools": []}, [BREW, BREW]),
        ({"text": "tea", "function_call": ENCODED}, BREW),
        ({"text": "tea", "function_call": json.dumps(ENCODED)}, BREW),
        ({"prompt": "tea", "tool_calls": [{"id": "c", "function": ENCODED}]}, [BREW]),
        (
            {"text": "tea", "tool_calls": [{"id": "c", "type": "function", "function": BREW}]},
            [BREW],
        ),
        (
            {"input": "tea", "output": [{"type": "function_call", "call_id": "c", **ENCODED}]},
            [BREW],
        ),
        ({"prompt": "tea", "completion": f"<tool_call>{json.dumps(BREW)}</tool_call>"}, BREW),
    ],
)
def test_a_call_loses_its_envelope(read_rows, as_data, row, meaning):
    assert as_data(read_rows(row, row)) == [("tea", meaning)] * 2


@pytest.mark.parametrize(
    "meaning",
    [
        {"type": "device", "name": "lamp", "parameters": {}},
        {"name": "run", "args": "ls -l"},
        {"name": "brew", "parameters": {"tea": "mint"}},
        {"id": 7, "name": "Ana"},
        {"id": 7, "name": "brew", "arguments": {}, "urgent": True},
    ],
)
def test_a_users_own_data_stays_as_it_is(read_rows, as_data, meaning):
    assert as_data(read_rows({"text": "tea", "meaning": meaning})) == [("tea", meaning)]


def test_slots_beside_a_meaning_are_reported_as_not_read(read_rows, caplog):
    read_rows({"text": "tea", "target": "f", "intent": "brew", "slots": {}})
    assert "'intent' and 'slots' are not read" in caplog.text
