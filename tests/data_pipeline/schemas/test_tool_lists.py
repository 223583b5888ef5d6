import http.server
import json
import re
import subprocess
import sys
import threading

import pytest

from data_pipeline import InputError
from data_pipeline.schemas import Tool, Tools, tool_lists

SCHEMA = {"type": "object", "properties": {"tea": {"type": "string"}}}
NAMED = {"name": "brew", "description": "Make thé"}
BREW = NAMED | {"parameters": SCHEMA}


def brew(tea, **keywords):
    return [NAMED | {"parameters": {"properties": {"tea": tea}, **keywords}}]


@pytest.mark.parametrize(
    "listed",
    [
        [{"type": "function", "function": BREW}],
        [{"type": "function", "strict": True, **BREW}, {"type": "web_search"}],
        {"functions": [BREW]},
        [NAMED | {"input_schema": SCHEMA}],
        {"tools": [NAMED | {"inputSchema": SCHEMA}]},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [NAMED | {"inputSchema": SCHEMA}]}},
        [{"toolSpec": NAMED | {"inputSchema": {"json": SCHEMA}}}],
        BREW,
    ],
)
def test_every_form_gives_the_same_tool(listed):
    assert dict(tool_lists.parse(listed, "t.json")) == {"brew": Tool.of("brew", "Make thé", SCHEMA)}


def test_a_tool_without_arguments_is_kept_whatever_its_type_is_called():
    assert list(tool_lists.parse([{"type": "fn", "function": NAMED}], "t.json")) == ["brew"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_in_the_usual_encodings(tmp_path, encoding):
    (tmp_path / "t.json").write_text(json.dumps([BREW], ensure_ascii=False), encoding=encoding)
    assert tool_lists.read(tmp_path / "t.json")["brew"].description == "Make thé"


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ([], "lists no tool"),
        (7, "holds no list of tools"),
        (["brew"], "tool 1 is not an object"),
        ([BREW, {"parameters": SCHEMA}], "tool 2 has no name"),
        ([BREW, BREW], "two tools are named brew"),
        ([NAMED | {"schema": SCHEMA}], "the tool brew, at schema: it may be the schema"),
        ([NAMED | {"parameters": []}], "brew, at parameters: it is not an object"),
        ([NAMED | {"parameters": {"type": "string"}}], "at parameters/type: the arguments"),
        ([NAMED | {"parameters": SCHEMA["properties"]}], "neither a type nor properties"),
        (brew({"type": "str"}), "the tool brew, at parameters/properties/tea/type: 'str'"),
        (brew({"pattern": "("}), "at parameters/properties/tea/pattern"),
        (brew({"$ref": "#/$defs/Tea"}), "at parameters/properties/tea/$ref: '#/$defs/Tea' points"),
        (brew({"$ref": "#/properties/tea"}), "leads back to itself"),
        (brew({"$ref": "#/other"}, other={"enum": 3}), "at parameters/other/enum"),
    ],
)
def test_a_mistake_is_named_by_its_file_its_tool_and_its_place(listed, message):
    with pytest.raises(InputError, match=rf"^t\.json.*{re.escape(message)}"):
        tool_lists.parse(listed, "t.json")


@pytest.mark.parametrize(
    ("text", "message"),
    [("[\n{,}]", "line 2: not valid JSON"), ('{"a": 1, "a": 2}', "'a' twice"), ("[NaN]", "finite")],
)
def test_unsound_json_is_refused(tmp_path, text, message):
    (tmp_path / "t.json").write_text(text)
    with pytest.raises(InputError, match=message):
        tool_lists.read(tmp_path / "t.json")


def test_a_schema_never_fetches_an_address():
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/tea.json"
        call = {"name": "brew", "arguments": {"tea": "mint"}}
        for keyword in ("$ref", "$dynamicRef"):
            with pytest.raises(InputError, match="nothing is fetched"):
                tool_lists.parse(brew({keyword: address}), "t.json")
        named = {"$schema": address, "$id": address, "$defs": {"Tea": {"type": "string"}}}
        assert not tool_lists.parse(brew({"$ref": "#/$defs/Tea"}, **named), "t.json").faults(call)
        unchecked = Tools((Tool("brew", "", (), {"$ref": address}),))
        assert "cannot be applied" in unchecked.faults(call)[0]
        server.shutdown()
    assert not requests


def test_the_lists_of_several_rows_are_joined_unless_they_disagree():
    rows = [("line 1", [BREW]), ("line 2", json.dumps([{"name": "stop"}, BREW]))]
    assert list(tool_lists.union(rows)) == ["brew", "stop"]
    with pytest.raises(InputError, match="line 3: the tool brew has another definition at line 1"):
        tool_lists.union([*rows, ("line 3", brew({}))])


def test_jsonschema_loads_only_when_something_is_checked():
    program = "import sys, data_pipeline.corpora; assert 'jsonschema' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)
