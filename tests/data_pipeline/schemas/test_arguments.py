import pytest

from data_pipeline import InputError
from data_pipeline.formalisms.frames import Value
from data_pipeline.schemas import Argument, tool_lists

NULL = {"type": "null"}
SIZES = (Value("small"), Value("large"))


def arguments(properties, **keywords):
    schema = {"type": "object", "properties": properties, **keywords}
    return tool_lists.parse([{"name": "brew", "parameters": schema}], "t.json")["brew"].arguments


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (True, {}),
        ({"type": "string", "title": "Tea"}, {"type": "string", "description": "Tea"}),
        ({"title": "Tea", "description": "Which"}, {"description": "Which"}),
        ({"type": ["string", "null"]}, {"type": "string", "nullable": True}),
        ({"type": ["string", "integer"]}, {}),
        (
            {"anyOf": [{"type": "string", "format": "date"}, NULL], "default": None},
            {"type": "string", "format": "date", "nullable": True},
        ),
        ({"$ref": "#/$defs/Size"}, {"type": "string", "enum": SIZES}),
        (
            {"allOf": [{"$ref": "#/$defs/Size"}], "default": "small"},
            {"type": "string", "enum": SIZES, "default": Value("small")},
        ),
        (
            {"anyOf": [{"$ref": "#/$defs/Size"}, NULL]},
            {"type": "string", "enum": SIZES, "nullable": True},
        ),
        ({"oneOf": [{"const": "small"}, {"const": "large"}]}, {"type": "string", "enum": SIZES}),
        ({"const": 2}, {"type": "integer", "enum": (Value("2", "number"),)}),
        (
            {"type": "boolean"},
            {"type": "boolean", "enum": (Value("true", "literal"), Value("false", "literal"))},
        ),
        (
            {"type": "integer", "exclusiveMinimum": 0, "maximum": 9},
            {"type": "integer", "minimum": 1, "maximum": 9},
        ),
        (
            {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/Size"}}, NULL]},
            {"type": "string", "enum": SIZES, "is_list": True, "nullable": True},
        ),
    ],
)
def test_an_argument_is_read_as_pydantic_and_others_write_it(schema, expected):
    definitions = {"$defs": {"Size": {"type": "string", "enum": ["small", "large"]}}}
    assert arguments({"tea": schema}, **definitions) == (Argument("tea", **expected),)


def test_a_member_is_required_only_if_the_objects_around_it_are():
    when = {"properties": {"day": {}, "a/b": {}}, "required": ["day"]}
    read = arguments({"when": when, "until": when}, required=["when"])
    assert [(argument.role, argument.required) for argument in read] == [
        ("when/day", True),
        ("when/a~1b", False),
        ("until/day", False),
        ("until/a~1b", False),
    ]


def test_the_objects_in_an_array_have_roles_of_their_own():
    (cups,) = arguments({"cups": {"type": "array", "items": {"properties": {"tea": {}}}}})
    assert (cups.type, cups.is_list, cups.members) == ("object", True, (Argument("tea"),))


def test_an_object_that_holds_itself_is_opened_once():
    step = {"type": "object", "properties": {"tea": {}, "next": {"$ref": "#/$defs/Step"}}}
    read = arguments({"step": {"$ref": "#/$defs/Step"}}, **{"$defs": {"Step": step}})
    assert read == (Argument("step/tea"), Argument("step/next", type="object"))


def test_references_that_multiply_are_refused():
    levels = {
        f"L{n}": {"properties": {key: {"$ref": f"#/$defs/L{n + 1}"} for key in "abcd"}}
        for n in range(20)
    }
    with pytest.raises(InputError, match=r"once \$ref is followed"):
        arguments({"tea": {"$ref": "#/$defs/L0"}}, **{"$defs": levels | {"L20": {}}})
