"""What a tool's JSON Schema says about each of its arguments, in the terms of a `Frame`."""

import dataclasses
import json
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from data_pipeline.formalisms.frames import Value
from data_pipeline.formalisms.structured.layout import role_of
from data_pipeline.schemas.references import JsonPath, JsonSchema, SchemaError, target

# A few references that each repeat the next can stand for millions of schemas.
_MOST_SCHEMAS = 20_000
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", dict: "object"}


class Literals(NamedTuple):
    """How a notation spells the three constants of JSON."""

    true: str = "true"
    false: str = "false"
    null: str = "null"

    def value(self, data: Any) -> Value:
        """Returns a string, a number, a boolean or None as a frame holds it."""
        if data is None:
            return Value(self.null, "literal")
        if isinstance(data, bool):
            return Value(self.true if data else self.false, "literal")
        return Value(data) if isinstance(data, str) else Value(json.dumps(data), "number")


@dataclasses.dataclass(frozen=True)
class Argument:
    """One argument of a tool. For an array, the type and the limits are those of its items.

    Attributes:
        role: Its role in a frame. That of a nested object's member is like `when/day`.
        description: The schema's description, or else its title.
        type: "string", "integer", "number", "boolean", "object", or "" for any or several.
        is_list: Whether it is an array.
        enum: All the values that it may take, without null, if they are listed or it is a boolean.
        format: The schema's format, such as "date".
        required: Whether every call has it, which needs the objects around it to be required too.
        nullable: Whether it may be null.
        minimum: The least value, if there is one. An exclusive limit on a fraction is given as is.
        maximum: The greatest value, likewise.
        default: What the tool takes in its absence, if that is a string, a number or a boolean.
        members: The arguments of each item, for an array of objects. Their roles start anew.
    """

    role: str
    description: str = ""
    type: str = ""
    is_list: bool = False
    enum: tuple[Value, ...] = ()
    format: str = ""
    required: bool = False
    nullable: bool = False
    minimum: float | None = None
    maximum: float | None = None
    default: Value | None = None
    members: tuple["Argument", ...] = ()


def nested(parameters: JsonSchema, literals: Literals) -> tuple[Argument, ...]:
    """Returns the arguments with every object's own as its `members`.

    Here `required` means required within that object. An object that holds itself is opened once.
    """
    reader = _Reader(parameters, literals)
    return reader.members(reader.merged(parameters, frozenset([()])), ())


def flattened(arguments: Sequence[Argument], *, required: bool = True) -> Iterator[Argument]:
    """Yields the `nested` arguments with each object's members in its place, as in a frame."""
    for argument in arguments:
        is_required = required and argument.required
        if argument.members and not argument.is_list:
            yield from flattened(argument.members, required=is_required and not argument.nullable)
        else:
            members = tuple(flattened(argument.members))
            yield dataclasses.replace(argument, required=is_required, members=members)


class _Merged(NamedTuple):
    """A schema without references and alternatives, and the places that were followed to it."""

    keywords: JsonSchema
    nullable: bool
    followed: frozenset[JsonPath]


class _Reader:
    """Reads one tool's schema, and counts the schemas that it has opened."""

    def __init__(self, root: JsonSchema, literals: Literals) -> None:
        self._root, self._literals, self._opened = root, literals, 0

    def members(self, schema: _Merged, path: tuple[str, ...]) -> tuple[Argument, ...]:
        required = schema.keywords.get("required", [])
        properties = dict(schema.keywords.get("properties", {}))
        properties |= {name: {} for name in required if name not in properties}
        return tuple(
            self._argument(self.merged(inner, schema.followed), (*path, name), name in required)
            for name, inner in properties.items()
            if inner is not False
        )

    def merged(self, schema: Any, followed: frozenset[JsonPath]) -> _Merged:
        """Joins a schema with what it refers to, with all of `allOf`, and with its alternatives."""
        self._opened += 1
        if self._opened > _MOST_SCHEMAS:
            problem = f"it has over {_MOST_SCHEMAS} schemas once $ref is followed. Simplify it."
            raise SchemaError((), problem)
        own = dict(schema) if isinstance(schema, dict) else {}
        parts = [self.merged(part, followed) for part in own.get("allOf", [])]
        if "$ref" in own:
            place, referred = target(self._root, own["$ref"])
            if place in followed:
                parts.append(_Merged({"type": "object"}, False, followed))
            else:
                parts.append(self.merged(referred, followed | {place}))
        for keyword in ("anyOf", "oneOf"):
            if keyword in own:
                parts.append(_either([self.merged(part, followed) for part in own[keyword]]))
        if "const" in own:
            own["enum"] = [own["const"]]
        keywords: JsonSchema = {}
        for part in (*(part.keywords for part in parts), own):
            properties = keywords.get("properties", {}) | part.get("properties", {})
            required = [*keywords.get("required", []), *part.get("required", [])]
            keywords |= part | {"properties": properties, "required": required}
        verdicts = [part.nullable for part in parts]
        verdicts += ["null" in _listed(own["type"])] if "type" in own else []
        verdicts += [None in own["enum"]] if "enum" in own else []
        # A schema that names no type allows null too, but is not meant to be left unsaid.
        nullable = bool(verdicts) and all(verdicts)
        return _Merged(keywords, nullable, followed.union(*(p.followed for p in parts)))

    def _argument(self, schema: _Merged, path: tuple[str, ...], required: bool) -> Argument:
        is_list = _types(schema.keywords) == {"array"}
        item = self.merged(schema.keywords.get("items"), schema.followed) if is_list else schema
        keywords, kind = item.keywords, _type(item.keywords)
        enum = keywords.get("enum", [True, False] if kind == "boolean" else [])
        default = schema.keywords.get("default")
        sources = (schema.keywords, keywords)
        texts = (source.get(key) for key in ("description", "title") for source in sources)
        return Argument(
            role=role_of(path),
            description=next(filter(None, texts), ""),
            type=kind,
            is_list=is_list,
            enum=tuple(dict.fromkeys(map(self._literals.value, filter(_is_scalar, enum)))),
            format=keywords.get("format", ""),
            required=required,
            nullable=schema.nullable,
            minimum=_minimum(keywords, kind),
            maximum=_maximum(keywords, kind),
            default=self._literals.value(default) if _is_scalar(default) else None,
            members=self.members(item, () if is_list else path) if kind == "object" else (),
        )


def _either(alternatives: Sequence[_Merged]) -> _Merged:
    """Returns what holds of a value whichever alternative it takes, apart from null."""
    nullable = any(alternative.nullable for alternative in alternatives)
    followed = frozenset[JsonPath]().union(*(alternative.followed for alternative in alternatives))
    schemas = [a.keywords for a in alternatives if not _is_null(a.keywords)]
    if len(schemas) == 1:
        return _Merged(schemas[0], nullable, followed)
    keywords: JsonSchema = {}
    if all(map(_types, schemas)):
        keywords["type"] = sorted(set[str]().union(*map(_types, schemas)))
    if all("enum" in schema for schema in schemas):
        keywords["enum"] = [value for schema in schemas for value in schema["enum"]]
    return _Merged(keywords, nullable, followed)


def _is_null(keywords: JsonSchema) -> bool:
    return _listed(keywords.get("type")) == ["null"] or keywords.get("enum") == [None]


def _listed(types: Any) -> list[Any]:
    return types if isinstance(types, list) else [types]


def _is_scalar(data: Any) -> bool:
    return isinstance(data, str | int | float)


def _types(keywords: JsonSchema) -> set[str]:
    """Returns the types besides null that a schema names, or else those that it implies."""
    if "type" in keywords:
        return set(_listed(keywords["type"])) - {"null"}
    if "enum" in keywords:
        return {_TYPES.get(type(value), "") for value in keywords["enum"] if value is not None}
    if keywords.get("properties"):
        return {"object"}
    return {"array"} if "items" in keywords else set()


def _type(keywords: JsonSchema) -> str:
    types = _types(keywords)
    if types == {"integer", "number"}:
        return "number"
    return types.pop() if len(types) == 1 and types != {"array"} else ""


def _minimum(keywords: JsonSchema, kind: str) -> float | None:
    limits = [keywords["minimum"]] if "minimum" in keywords else []
    above: Any = keywords.get("exclusiveMinimum")
    if type(above) in (int, float):  # It was a boolean until draft 6.
        limits.append(math.floor(above) + 1 if kind == "integer" else above)
    return max(limits, default=None)


def _maximum(keywords: JsonSchema, kind: str) -> float | None:
    limits = [keywords["maximum"]] if "maximum" in keywords else []
    below: Any = keywords.get("exclusiveMaximum")
    if type(below) in (int, float):
        limits.append(math.ceil(below) - 1 if kind == "integer" else below)
    return min(limits, default=None)
