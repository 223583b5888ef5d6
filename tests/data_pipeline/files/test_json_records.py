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


BREW = {"name": "brew", "arguments": {"tea": "thé", "cups": [2, None]}}
LOGGED = {
    "id": "c7",
    "type": "function",
    "function": {"name": "brew", "arguments": json.dumps(BREW["arguments"])},
}
USED = {"type": "tool_use", "id": "c7", "name": "brew", "input": BREW["arguments"]}


def chat(said="tea", **answer):
    roles = {"system": {"content": "Help."}, "user": {"content": said}, "assistant": answer}
    return {"messages": [{"role": role, **fields} for role, fields in roles.items()]}


@pytest.mark.parametrize(
    ("row", "meaning"),
    [
        ({"text": "tea", "meaning": BREW}, BREW),
        ({"query": "tea", "answers": [BREW, BREW], "tools": []}, [BREW, BREW]),
        ({"prompt": "tea", "tool_calls": [LOGGED]}, [BREW]),
        ({"id": 1, "text": "tea", **BREW}, BREW),
        (["tea", BREW], BREW),
        (chat(content=None, tool_calls=[LOGGED]), BREW),
        (chat(tool_calls=[LOGGED, {"function": BREW}]), [BREW, BREW]),
        (chat(function_call=LOGGED["function"]), BREW),
        (chat([{"type": "text", "text": "tea"}], content=[USED]), BREW),
        (chat(content="Sorry."), []),
        ({"messages": chat("hi")["messages"] + chat(tool_calls=[BREW])["messages"]}, BREW),
    ],
)
def test_a_meaning_may_be_data_or_a_logged_call(pairs, row, meaning):
    expected = ("tea", json.dumps(meaning, ensure_ascii=False))
    assert pairs(f"{json.dumps(row)}\n" * 2, "pairs.jsonl") == [expected] * 2


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (chat(tool_calls=[{"name": "f", "arguments": '{"a": '}]), "of f are not valid JSON"),
        (chat(tool_calls=[{"name": "f", "arguments": [1]}]), "of f are not an object"),
        (chat(tool_calls=[7]), "has no name"),
        ({"messages": chat()["messages"][:2]}, "no assistant answers"),
        ({"messages": "hi"}, "not a list of objects"),
    ],
)
def test_a_malformed_chat_is_named_by_its_line(pairs, row, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        pairs(f"{json.dumps(chat(tool_calls=[BREW]))}\n{json.dumps(row)}", "pairs.jsonl")
