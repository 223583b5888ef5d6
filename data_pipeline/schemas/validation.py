"""Checks schemas and values with the `jsonschema` library, which importing this module loads."""

import datetime
import functools
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import jsonschema
import referencing
import referencing.exceptions

from data_pipeline.schemas import references
from data_pipeline.schemas.references import JsonPath, JsonSchema, SchemaError

_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)"
_LOCAL_TIME = r"\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?"
# For each format: what RFC 3339 allows, and the same with the seconds and the offset optional.
_CLOCK_FORMATS = {
    "time": (_TIME, _LOCAL_TIME),
    "date-time": (f"{_DATE}T{_TIME}", f"{_DATE}[T ]{_LOCAL_TIME}"),
}


class Violation(NamedTuple):
    """One way in which a value breaks its schema.

    Attributes:
        place: The part of the value that is at fault, or that is absent.
        message: What is wrong with it, in the library's words.
        is_absent: Whether that part is required and absent.
    """

    place: JsonPath
    message: str
    is_absent: bool = False


def check_schema(schema: JsonSchema) -> None:
    """Raises `SchemaError` for a schema that is malformed, or that refers outside itself."""
    if not isinstance(schema.get("$schema", ""), str):
        raise SchemaError(("$schema",), "it is not a string. Remove it.")
    draft = _draft(schema)
    if draft is jsonschema.Draft3Validator:
        raise SchemaError(("$schema",), "draft 3 is not read. Use draft 4 or a later one.")
    # A reference may point where the draft expects no schema, and so checks none.
    for place, part in {(): schema, **references.checked_targets(schema)}.items():
        try:
            draft.check_schema(part)
        except jsonschema.SchemaError as error:
            problem = f"{error.message:.200}. Correct it, as JSON Schema asks."
            raise SchemaError((*place, *error.absolute_path), problem) from None


class Validator:
    """Checks values against one schema. The formats in `local_formats` need no UTC offset."""

    def __init__(self, schema: JsonSchema, local_formats: Collection[str] = ()) -> None:
        formats = jsonschema.FormatChecker()
        for name, (strict, local) in _CLOCK_FORMATS.items():
            pattern = local if name in local_formats else strict
            formats.checks(name, raises=ValueError)(functools.partial(_is_clock_value, pattern))
        # Without a registry of its own, the library would fetch a reference that it cannot find.
        registry: referencing.Registry[Any] = referencing.Registry()
        self._validator = _draft(schema)(schema, format_checker=formats, registry=registry)

    def violations(self, value: Any) -> list[Violation]:
        try:
            return list(dict.fromkeys(_violations(self._validator.iter_errors(value))))
        except (referencing.exceptions.Unresolvable, RecursionError, OverflowError, re.error):
            return [Violation((), "its schema cannot be applied to these arguments")]


def _draft(schema: JsonSchema) -> Any:
    """Returns the validator that `$schema` names. An address that is not known is not fetched."""
    try:
        return jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
    except ValueError:
        return jsonschema.Draft202012Validator


def _is_clock_value(pattern: str, value: object) -> bool:
    if not isinstance(value, str):
        return True
    kind = datetime.datetime if pattern.startswith(_DATE) else datetime.time
    kind.fromisoformat(value.upper())
    return bool(re.fullmatch(pattern, value.upper(), re.ASCII))


def _violations(errors: Iterable[jsonschema.ValidationError]) -> Iterator[Violation]:
    for error in errors:
        place = tuple(error.absolute_path)
        # An optional value that is not null is at fault for what its one other schema says.
        causes = [cause for cause in error.context or () if cause.schema != {"type": "null"}]
        names: Any = error.validator_value
        members: Any = error.instance
        if len({cause.relative_schema_path[0] for cause in causes if cause.schema_path}) == 1:
            yield from _violations(causes)
        elif error.validator == "required":
            yield from (Violation((*place, n), "", True) for n in names if n not in members)
        else:
            yield Violation(place, error.message)
