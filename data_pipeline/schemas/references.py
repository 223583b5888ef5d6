"""Follows a JSON Schema's `$ref` within that schema. No address is ever fetched."""

import graphlib
import urllib.parse
from collections.abc import Iterator, Sequence
from typing import Any

from data_pipeline import InputError

JsonSchema = dict[str, Any]
# The keys and indices that lead to something within a schema or within a call's arguments.
JsonPath = tuple[str | int, ...]

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
# These keywords hold a schema or a list of schemas, which apply to the same value or to its parts.
_FOR_THE_VALUE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
_FOR_ITS_PARTS = (
    "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains",
    "additionalProperties", "unevaluatedProperties", "propertyNames",
)  # fmt: skip
# These hold a schema under each name.
_BY_NAME = (
    "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions",
)  # fmt: skip


class SchemaError(InputError):
    """A mistake at some place in a schema."""

    def __init__(self, place: Sequence[str | int], problem: str) -> None:
        super().__init__(problem)
        self.place = tuple(place)


def target(root: JsonSchema, reference: str) -> tuple[JsonPath, Any]:
    """Returns the place and the schema that a reference points to, or raises `LookupError`.

    >>> target({"$defs": {"Size": {"type": "integer"}}}, "#/$defs/Size")
    (('$defs', 'Size'), {'type': 'integer'})
    """
    start, *keys = urllib.parse.unquote(reference).split("/")
    if start != "#":
        raise LookupError(reference)
    place: list[str | int] = []
    schema: Any = root
    for key in keys:
        if isinstance(schema, list) and key.isdecimal():
            place.append(int(key))
        elif isinstance(schema, dict):
            place.append(key.replace("~1", "/").replace("~0", "~"))
        else:
            raise LookupError(reference)
        schema = schema[place[-1]]
    if not isinstance(schema, dict | bool):
        raise LookupError(reference)
    return tuple(place), schema


def checked_targets(root: JsonSchema) -> dict[JsonPath, Any]:
    """Returns the schemas that references point to, by their places.

    Raises `SchemaError` for a reference that leaves the schema, leads nowhere, or comes back to
    itself without going into a part of the value, which no validator would finish.
    """
    targets: dict[JsonPath, Any] = {}
    same_value: dict[JsonPath, list[JsonPath]] = {}
    pending: list[tuple[JsonPath, Any]] = [((), root)]
    for place, schema in pending:
        if place in same_value or not isinstance(schema, dict):
            continue
        referred = [_followed(root, place, schema, key) for key in _REFERENCES if key in schema]
        targets.update(referred)
        applied = [*referred, *_inner(place, schema, _FOR_THE_VALUE)]
        same_value[place] = [inner_place for inner_place, _ in applied]
        pending += [*applied, *_inner(place, schema, _FOR_ITS_PARTS + _BY_NAME)]
    try:
        graphlib.TopologicalSorter(same_value).prepare()
    except graphlib.CycleError as error:
        problem = "its $ref leads back to itself. Give it a type of its own."
        raise SchemaError(error.args[1][0], problem) from None
    return targets


def _followed(
    root: JsonSchema, place: JsonPath, schema: JsonSchema, keyword: str
) -> tuple[JsonPath, Any]:
    reference = schema[keyword]
    if not isinstance(reference, str) or not reference.startswith("#"):
        raise SchemaError(
            (*place, keyword),
            f"{reference!r:.100} is outside this schema, and nothing is fetched. "
            'Copy that definition into "$defs", and refer to it as "#/$defs/Name".',
        )
    try:
        return target(root, reference)
    except LookupError:
        raise SchemaError(
            (*place, keyword),
            f"{reference!r:.100} points to no schema within this tool's. "
            'Define it in "$defs" there, and refer to it as "#/$defs/Name".',
        ) from None


def _inner(
    place: JsonPath, schema: JsonSchema, keywords: Sequence[str]
) -> Iterator[tuple[JsonPath, Any]]:
    for keyword in keywords:
        held = schema.get(keyword)
        if isinstance(held, list):
            yield from (((*place, keyword, index), item) for index, item in enumerate(held))
        elif isinstance(held, dict) and keyword in _BY_NAME:
            yield from (((*place, keyword, name), item) for name, item in held.items())
        elif isinstance(held, dict):
            yield (*place, keyword), held
