import dataclasses
import json

import pytest

from data_pipeline.formalisms.frames import Frame, Value, several
from data_pipeline.schemas import Tools, tool_lists
from data_pipeline.schemas.arguments import Literals

WHEN = {"properties": {"day": {"format": "date"}, "at": {"format": "time"}}, "required": ["day"]}
OPTIONAL = {"type": ["string", "null"]}
SCHEMAS = {
    "brew": {
        "properties": {
            "cups": {"anyOf": [{"type": "integer", "maximum": 9}, {"type": "null"}]},
            "tea": {"type": "string", "pattern": "^[a-z]+$"},
        },
        "required": ["tea"],
        "additionalProperties": False,
    },
    "plan": {"properties": {"when": WHEN}, "required": ["when"]},
    "note": {
        "properties": {
            "title": OPTIONAL,
            "text": {"type": "string"},
            "by": {"type": ["object", "null"], "properties": {"who": {}, "where": OPTIONAL}}
            | {"required": ["who", "where"]},
        },
        "required": ["title", "text", "by"],
    },
}
TOOLS = tool_lists.parse([{"name": n, "parameters": s} for n, s in SCHEMAS.items()], "t.json")
NULL = Value("null", "literal")


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (call("pour"), "there is no tool named 'pour'"),
        (call("brew"), "brew lacks its required argument tea"),
        (call("brew", tea="mint", cups=12), "brew.cups breaks its schema: 12 is greater than"),
        ([call("brew", tea="mint"), call("brew", tea="M")], "brew.tea breaks its schema"),
        (call("brew", tea="mint", milk=True), "'milk' was unexpected"),
        (call("plan", when={"day": "2031-02-30"}), "plan.when/day breaks its schema"),
        (call("plan", when={"day": "2031-02-03", "at": "09:30:00"}), "is not a 'time'"),
        (call("brew", tea=call("plan")), "plan lacks its required argument when"),
    ],
)
def test_each_fault_is_one_sentence(data, fault):
    (sentence,) = TOOLS.faults(data)
    assert fault in sentence


def test_valid_calls_and_no_call_have_no_faults():
    assert not TOOLS.faults([])
    assert not TOOLS.faults(call("brew", **{"0": None, "1": "mint"}))
    assert not TOOLS.faults(call("plan", when={"day": "2031-02-03", "at": "09:30:00Z"}))


def test_a_local_format_needs_no_offset_but_is_still_checked():
    tools = dataclasses.replace(TOOLS, local_formats=("time",))
    assert not tools.faults(call("plan", when={"day": "2031-02-03", "at": "09:30"}))
    assert tools.faults(call("plan", when={"day": "2031-02-03", "at": "25:30"}))


def test_missing_arguments_have_their_tool_only_among_several_calls():
    assert TOOLS.missing(call("brew", cups=2)) == ["tea"]
    assert TOOLS.missing([call("plan", when={})]) == TOOLS.missing(call("plan")) == ["when/day"]
    assert TOOLS.missing([call("brew"), call("note"), call("pour")]) == ["brew.tea", "note.text"]


def test_unsaid_arguments_that_may_be_null_are_completed_in_the_schemas_order():
    text, who = ("text", Value("hello")), ("by/who", Value("Ana"))
    calls = several([Frame("note", (text,)), Frame("note", (text, who)), Frame("brew")])
    assert TOOLS.completed(calls) == several(
        [
            Frame("note", (("title", NULL), text, ("by", NULL))),
            Frame("note", (("title", NULL), text, who, ("by/where", NULL))),
            Frame("brew"),
        ]
    )


def test_tools_are_saved_with_their_spelling():
    tools = dataclasses.replace(TOOLS, local_formats=("time",))
    tools = tools.spelled(Literals("True", "False", "None"))
    assert Tools.from_json(json.loads(json.dumps(tools.to_json()))) == tools
