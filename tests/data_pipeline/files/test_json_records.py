import json

import pytest

from data_pipeline.errors import InputError
from data_pipeline.files.pairs_file import read_file

PAIRS = [("red boats", "f(a)"), ("old mills", "g(b)")]
OBJECTS = [{"Question": text, "query": meaning, "sql": {"from": []}} for text, meaning in PAIRS]
GOOD = '{"text": "red boats", "target": "f(a)"}'


@pytest.mark.parametrize("values", [OBJECTS, PAIRS])
@pytest.mark.parametrize(
    "dump",
    [
        json.dumps,
        lambda values: json.dumps({"data": values}),
        lambda values: json.dumps({"version": 2, "source": "web", "pairs": values}, indent=2),
        lambda values: json.dumps(values, indent=2),
        lambda values: "\n\n".join(map(json.dumps, values)),
    ],
)
def test_arrays_and_lines_are_told_apart_by_content(pairs, values, dump):
    assert pairs(dump(values), "pairs.json") == PAIRS


def test_json_is_recognised_under_any_name(pairs):
    assert pairs(json.dumps(OBJECTS), "pairs.txt") == PAIRS


def test_a_lone_pair_is_not_taken_for_a_wrapper(pairs):
    assert pairs('{"text": "red boats", "target": "f(a)", "spans": [[0, 1]]}') == PAIRS[:1]


def test_other_keys_can_be_named(write):
    file = read_file(write('{"a": "red boats", "b": "f", "c": 3}'), columns=("a", "b", "c"))
    assert [(example.meaning, example.category) for example in file.examples] == [("f", "3")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD + '\n{"text": "a",', "line 2: not valid JSON"),
        (GOOD + '\n{"text": "a"}', "line 2: 'target' is missing"),
        (GOOD + '\n{"text": ["a"], "target": "f"}', "line 2: 'text' is missing or not a string"),
        (GOOD + '\n{"text": "\\ud800", "target": "f"}', "line 2: .* half of a character"),
        pytest.param(GOOD + "\n" + "[" * 100_000, "line 2: .* nested too deeply", id="deep"),
        (f"[\n{GOOD},\n\n7]", "line 4, item 2: this is not an object"),
        (f"[\n{GOOD}\n{GOOD}]", "line 3: not valid JSON"),
        (f'{{\n"train": [{GOOD}], "test": [{GOOD}]}}', "not a JSON array"),
        (f'{{"train": [{GOOD}], "test": [{GOOD}]}}', "not a JSON array"),
        (f'{{"data": [{GOOD}, 7]}}', "item 2: this is not an object"),
        ('{"a": "b", "c": "d"}', "among 'a', 'c'"),
        ("[]", "has no pairs"),
    ],
)
def test_malformed_json_is_explained(pairs, text, message):
    with pytest.raises(InputError, match=message):
        pairs(text, "pairs.json")


@pytest.mark.parametrize(
    "dump", [json.dumps, lambda row: json.dumps(row, indent=2), lambda row: json.dumps([row])]
)
@pytest.mark.parametrize(
    "row",
    [
        {"text": "tea", "meaning": {"name": "brew", "arguments": {}}},
        {"text": "tea", "name": "brew", "arguments": {}},
        {
            "messages": [
                {"role": "user", "content": "tea"},
                {"role": "assistant", "tool_calls": [{"name": "brew"}]},
            ]
        },
    ],
)
def test_the_fields_now_and_tools_change_nothing(pairs, row, dump):
    extras = {"now": "2031-04-09T08:00:00", "tools": [{"name": "brew", "parameters": {}}]}
    expected = [("tea", '{"name": "brew", "arguments": {}}')]
    assert pairs(dump(row | extras), "pairs.json") == expected


def test_a_wrapper_may_list_tools_beside_its_rows(pairs):
    assert pairs(json.dumps({"tools": [{"name": "f"}], "data": OBJECTS}), "pairs.json") == PAIRS


def test_a_wrapper_with_a_name_and_a_source_is_not_a_row(pairs):
    wrapper = {"name": "boats", "source": "web", "data": [{"text": "a", "sql": "f"}]}
    assert pairs(json.dumps(wrapper), "pairs.json") == [("a", "f")]
