import json

import pytest

from data_pipeline import InputError
from data_pipeline.files.pairs_file import read_file, write_splits

MINT = {"tea": "mint"}
BREW = {"name": "brew", "arguments": MINT}
WRITTEN = json.dumps(BREW)
LOGGED = {"id": "c", "type": "function", "function": BREW | {"arguments": json.dumps(MINT)}}
ASK = {"role": "user", "content": "mint tea"}


def chat(asked=ASK, **answer):
    return {
        "messages": [{"role": "system", "content": "Hi."}, asked, {"role": "assistant", **answer}]
    }


@pytest.mark.parametrize(
    "row",
    [
        chat(content=None, tool_calls=[LOGGED]),
        chat(content="One moment.", tool_calls=json.dumps([LOGGED])),
        chat(function_call=LOGGED["function"]),
        chat(toolCalls=[BREW | {"arguments": json.dumps(json.dumps(MINT))}]),
        chat(tool_calls=[{"name": "brew", "args": MINT, "id": "c", "type": "tool_call"}]),
        chat(tool_calls=[{"name": "brew", "parameters": MINT}]),
        chat(content=[{"type": "thinking"}, {"type": "tool_use", "name": "brew", "input": MINT}]),
        chat(content=[{"type": "tool-call", "toolName": "brew", "input": MINT}]),
        chat(content=[{"type": "tool_call", "value": WRITTEN}]),
        chat(content=[{"toolUse": {"toolUseId": "c", "name": "brew", "input": MINT}}]),
        chat(content=f"<think>{{'a'}}</think>Sure.<tool_call>\n{WRITTEN}\n</tool_call>"),
        chat(content=f"[TOOL_CALLS] [{WRITTEN}]"),
        chat(content=f"Here:\n```json\n{WRITTEN}\n```"),
        chat(content=json.dumps({"name": "brew", "parameters": MINT})),
        chat(ASK | {"content": [{"type": "input_text", "text": "mint tea"}]}, tool_calls=[BREW]),
        chat(ASK | {"content": [{"text": "mint tea"}]}, tool_calls=[BREW]),
        chat(tool_calls=[BREW]) | {"source": "web-app", "target": "model-4"},
        {"messages": [ASK, {"role": "tool_call", "content": WRITTEN}, {"role": "tool_response"}]},
        {"input": [ASK], "output": [{"type": "function_call", "call_id": "c", **BREW}]},
        {"input": "mint tea", "output": [{"type": "reasoning"}, {"type": "function_call", **BREW}]},
        {
            "conversations": [
                {"from": "human", "value": "mint tea"},
                {"from": "function_call", "value": WRITTEN},
            ]
        },
        {
            "contents": [
                {"role": "user", "parts": [{"text": "mint tea"}]},
                {"role": "model", "parts": [{"functionCall": {"name": "brew", "args": MINT}}]},
                {"role": "user", "parts": [{"functionResponse": {"name": "brew"}}]},
            ]
        },
    ],
)
def test_every_makers_chat_gives_the_bare_call(read_rows, as_data, row):
    file = read_rows(row, row)
    assert (as_data(file), file.reasons) == ([("mint tea", BREW)] * 2, [])


def test_several_calls_become_a_list(read_rows, as_data):
    tags = chat(content=f"<tool_call>{WRITTEN}</tool_call>\n" * 2)
    file = read_rows(chat(tool_calls=[LOGGED, BREW]), tags)
    assert as_data(file) == [("mint tea", [BREW, BREW])] * 2


@pytest.mark.parametrize("wrap", ["{}", "```\n{}\n```", "Try this:\n```sql\n{}\n```\nEnjoy!"])
@pytest.mark.parametrize(
    "meaning",
    [
        "SELECT count(*) FROM tea",
        "select name from tea;",
        "WITH t AS (SELECT 1) SELECT * FROM t",
        '{"intent": "brew", "slots": {"tea": "mint"}}',
        '[brew(tea="mint")]',
        "[IN:BREW [SL:TEA mint ] ]",
    ],
)
def test_the_assistants_content_may_be_the_meaning(read_rows, meaning, wrap):
    assert read_rows(chat(content=wrap.format(meaning))).examples[0].meaning == meaning


@pytest.mark.parametrize(
    "answer",
    [
        {"content": "Sorry, I only brew tea (hot or iced)."},
        {"content": "Select a tea from the menu."},
        {"content": None, "refusal": "No."},
        {"content": None, "tool_calls": []},
        {"content": "[]"},
    ],
)
def test_prose_or_an_empty_list_is_no_call(read_rows, answer):
    assert read_rows(chat(tool_calls=[BREW]), chat(**answer)).examples[1].meaning == "[]"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (chat(tool_calls=[{"name": "f", "arguments": '{"a": '}]), "of f are not valid JSON"),
        (chat(tool_calls=[{"name": "f", "arguments": [1]}]), "of f are not an object"),
        (chat(tool_calls=[{"name": "f", "payload": MINT}]), "'payload' may hold the arguments"),
        (chat(tool_calls=[BREW | {"args": {"cups": 2}}]), "in both 'arguments' and 'args'"),
        (chat(tool_calls=[7]), "has no name"),
        (chat(content="Done.", toolInvocations=[BREW]), "'toolinvocations' may hold calls"),
        (chat(content=[{"type": "action", "do": "brew"}]), "a part 'action'"),
        (chat(content=WRITTEN[:-1]), "not valid JSON"),
        (chat(content="<tool_call>brew mint</tool_call>"), "not valid JSON"),
        (chat(content=f"I will call {WRITTEN} now."), "neither plain prose nor one call"),
        (chat(content="<function=brew></function>"), "neither plain prose nor one call"),
        (chat(content="Run SELECT 1 to see."), "neither plain prose nor one call"),
        ({"messages": [*chat(content="On it.")["messages"], {"role": "tool"}]}, "no call is found"),
        (chat(content=None), "no assistant answers"),
        ({"messages": [ASK]}, "no assistant answers"),
        ({"messages": [ASK, {"role": "planner", "content": "x"}]}, "the role 'planner'"),
        ({"messages": "hi"}, "not a list of objects"),
        ({"text": "tea"}, "has no messages"),
    ],
)
def test_what_is_not_understood_is_an_error_and_never_an_empty_meaning(read_rows, row, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_rows(chat(tool_calls=[BREW]), row)


def test_a_question_and_its_query_win_over_a_chat_beside_them(read_rows):
    assert read_rows({"question": "tea", "sql": "f", "messages": [ASK]}).examples[0].meaning == "f"


def test_a_split_writes_each_turn_on_its_own_side_only(read_rows, tmp_path):
    sage = BREW | {"arguments": {"tea": "sage"}}
    later = chat(ASK | {"content": "now sage"}, tool_calls=[sage])["messages"][1:]
    file = read_rows({"now": "2031-05-04", "messages": chat(tool_calls=[BREW])["messages"] + later})
    sides = {"train": file.examples[:1], "test": file.examples[1:]}
    written = write_splits(file, sides, tmp_path / "out")
    assert [read_file(path).examples for path in written] == list(sides.values())
    assert all("2031-05-04" in path.read_text() for path in written)
