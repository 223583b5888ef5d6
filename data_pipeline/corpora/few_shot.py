"""What the corpora with ten examples a tool share."""

import collections
import json
from collections.abc import Iterable, Mapping
from typing import Any

from data_pipeline.example import Example, pair
from data_pipeline.schemas import Tool, Tools

EXAMPLES_PER_TOOL = 10


def example(origin: str, utterance: str, name: str, arguments: Mapping[str, Any]) -> Example:
    """Returns a request with its call in JSON."""
    call = {"name": name, "arguments": arguments}
    return pair(origin, utterance, json.dumps(call, ensure_ascii=False))


def first_of_each_tool(examples: Iterable[Example]) -> tuple[list[Example], list[Example]]:
    """Returns the first ten examples of each tool, and the rest. Both keep their order."""
    counts = collections.Counter[str]()
    first: list[Example] = []
    rest: list[Example] = []
    for request in examples:
        name = json.loads(request.meaning)["name"]
        counts[name] += 1
        (first if counts[name] <= EXAMPLES_PER_TOOL else rest).append(request)
    return first, rest


def tools_called(examples: Iterable[Example]) -> Tools:
    """Returns the tools that some examples call, with a string for each argument that they use."""
    properties = collections.defaultdict[str, dict[str, Any]](dict)
    for request in examples:
        call = json.loads(request.meaning)
        properties[call["name"]] |= {name: {"type": "string"} for name in call["arguments"]}
    schemas = {name: {"type": "object", "properties": properties[name]} for name in properties}
    return Tools(tuple(Tool.of(name, "", schema) for name, schema in schemas.items()))
