"""Reads lists of tools, as OpenAI, Anthropic and MCP write them."""

import json
import logging
from collections.abc import Iterable, Iterator
from typing import Any

from data_pipeline import InputError
from data_pipeline.files import json_records, paths
from data_pipeline.schemas.references import SchemaError
from data_pipeline.schemas.tools import Tool, Tools

# A list of tools may stand under these keys, and a tool's definition under the next ones.
_LISTS = ("result", "tools", "functions", "functionDeclarations", "function_declarations")
_DEFINITIONS = ("function", "toolSpec")
_SCHEMAS = ("parameters", "input_schema", "inputSchema")
# The other keys of a definition that hold an object, which cannot be a misnamed schema.
_NO_SCHEMAS = (
    "annotations",
    "outputSchema",
    "output_schema",
    "execution",
    "cache_control",
    "_meta",
)
_EXAMPLE = '[{"name": …, "description": …, "parameters": {"type": "object", "properties": {…}}}]'

logger = logging.getLogger(__name__)


def read(path: paths.Name) -> Tools:
    """Returns the tools in a JSON file, or raises `InputError`."""
    return parse(json_records.read(path), str(path))


def parse(listed: Any, origin: str) -> Tools:
    """Returns the tools in decoded JSON. Errors start with `origin`, which says where it is."""
    if not (tools := _tools(listed, origin)):
        raise InputError(f"{origin} lists no tool. Write them as {_EXAMPLE}.")
    return Tools(tuple(tools))


def union(lists: Iterable[tuple[str, Any]]) -> Tools | None:
    """Returns all the tools of some (origin, list), each of which may be a string of JSON."""
    tools: dict[str, tuple[str, Tool]] = {}
    seen = set()
    for origin, listed in lists:
        text = listed if isinstance(listed, str) else json.dumps(listed)
        if text in seen:  # Most logs repeat one list in every row.
            continue
        seen.add(text)
        for tool in _tools(json_records.whole(origin, text, is_file=False), origin):
            first_origin, first = tools.setdefault(tool.name, (origin, tool))
            if first.to_json() != tool.to_json():
                raise InputError(
                    f"{origin}: the tool {tool.name} has another definition at {first_origin}. "
                    "Make them agree."
                )
    return Tools(tuple(tool for _, tool in tools.values())) if tools else None


def _tools(listed: Any, origin: str) -> list[Tool]:
    tools: dict[str, Tool] = {}
    for number, entry in enumerate(_entries(listed, origin), start=1):
        if tool := _tool(entry, origin, number):
            if tool.name in tools:
                raise InputError(f"{origin}: two tools are named {tool.name}. Remove one of them.")
            tools[tool.name] = tool
    return list(tools.values())


def _entries(listed: Any, origin: str) -> Iterator[Any]:
    if isinstance(listed, list):
        for entry in listed:
            yield from _entries(entry, origin) if _list_key(entry) else [entry]
    elif key := _list_key(listed):
        yield from _entries(listed[key], origin)
    elif isinstance(listed, dict) and ("name" in listed or "function" in listed):
        yield listed
    else:
        raise InputError(f"{origin} holds no list of tools. Write them as {_EXAMPLE}.")


def _list_key(data: Any) -> str:
    keys = _LISTS if isinstance(data, dict) else ()
    return next((key for key in keys if isinstance(data.get(key), list | dict)), "")


def _tool(entry: Any, origin: str, number: int) -> Tool | None:
    """Returns None for a tool that the provider runs itself, such as a web search."""
    if not isinstance(entry, dict):
        raise InputError(f"{origin}: tool {number} is not an object. Write them as {_EXAMPLE}.")
    definition = next((entry[k] for k in _DEFINITIONS if isinstance(entry.get(k), dict)), entry)
    keys = [key for key in _SCHEMAS if definition.get(key) is not None]
    is_defined = keys or definition is not entry or "description" in entry
    if not is_defined and entry.get("type") not in (None, "function", "custom", "object"):
        logger.info("%s: tool %d is the provider's own, and is left out", origin, number)
        return None
    name, description = definition.get("name"), definition.get("description") or ""
    if not isinstance(name, str) or not name.strip():
        raise InputError(f'{origin}: tool {number} has no name. Give it a "name".')
    where = f"{origin}: the tool {name}"
    if not isinstance(description, str):
        raise InputError(f"{where}, at description: it is not a string. Make it one.")
    if len(keys) > 1:
        raise InputError(f"{where} has both {' and '.join(keys)}. Keep one.")
    if not keys:
        for key, value in definition.items():
            if value and isinstance(value, dict | list) and key not in _NO_SCHEMAS:
                raise InputError(f'{where}, at {key}: it may be the schema. Name it "parameters".')
        return Tool.of(name, description, {"type": "object", "properties": {}})
    try:
        return Tool.of(name, description, _checked(definition[keys[0]]))
    except SchemaError as error:
        place = "/".join(map(str, (keys[0], *error.place)))
        raise InputError(f"{where}, at {place}: {error}") from None
    except RecursionError:
        raise InputError(f"{where}, at {keys[0]}: it nests too deeply. Simplify it.") from None


def _checked(schema: Any) -> dict[str, Any]:
    from data_pipeline.schemas import validation  # It loads `jsonschema`.

    remedy = 'Write it as {"type": "object", "properties": {…}}.'
    if isinstance(schema, dict) and schema.keys() == {"json"}:  # As Bedrock wraps it.
        schema = schema["json"]
    if not isinstance(schema, dict):
        raise SchemaError((), f"it is not an object. {remedy}")
    if schema and not schema.keys() & {"type", "properties", "$ref", "allOf", "anyOf", "oneOf"}:
        raise SchemaError((), f"it has neither a type nor properties. {remedy}")
    if schema.get("type", "object") not in ("object", ["object"]):
        raise SchemaError(("type",), f"the arguments of a tool must be an object. {remedy}")
    validation.check_schema(schema)
    return schema
