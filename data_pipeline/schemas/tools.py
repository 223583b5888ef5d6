"""The tools that a meaning may call, and the checks of calls against their JSON Schemas."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from data_pipeline.formalisms.frames import CallData, Frame, Value
from data_pipeline.formalisms.structured.layout import LIST, OBJECT, role_of
from data_pipeline.schemas import arguments as argument_reading
from data_pipeline.schemas.arguments import Argument, Literals
from data_pipeline.schemas.references import JsonPath, JsonSchema

if TYPE_CHECKING:
    from data_pipeline.schemas.validation import Validator, Violation

# The formats for which JSON Schema asks for seconds and a UTC offset.
CLOCK_FORMATS = ("date-time", "time")
_LONGEST_MESSAGE = 200


@dataclasses.dataclass(frozen=True)
class Tool:
    """One function that can be called.

    Attributes:
        name: The label of its calls.
        description: What it does, or "".
        arguments: In the schema's order, with the members of a nested object in its place.
        parameters: The JSON Schema of its arguments.
        nested: The same arguments, with each object as one argument that has `members`.
    """

    name: str
    description: str
    arguments: tuple[Argument, ...]
    parameters: JsonSchema = dataclasses.field(hash=False)
    nested: tuple[Argument, ...] = dataclasses.field(default=(), repr=False)

    @classmethod
    def of(
        cls, name: str, description: str, parameters: JsonSchema, literals: Literals | None = None
    ) -> Self:
        """Returns the tool for a schema that is known to be sound."""
        nested = argument_reading.nested(parameters, literals or Literals())
        return cls(name, description, tuple(argument_reading.flattened(nested)), parameters, nested)

    def argument(self, role: str) -> Argument | None:
        """Returns the argument with a role, which in a Python call may be a position, as "0"."""
        role = self.named(role)
        return next((argument for argument in self.arguments if argument.role == role), None)

    def named(self, role: str) -> str:
        """Returns a role with the argument's name in place of its position, if it has one."""
        first, slash, rest = role.partition("/")
        names = [argument.role for argument in self.nested]
        positions = {str(position): name for position, name in enumerate(names)}
        return role if first in names else positions.get(first, first) + slash + rest

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}


@dataclasses.dataclass(frozen=True)
class Tools(Mapping[str, Tool]):
    """The tools by name.

    The checks take `{"name": …, "arguments": {…}}` or a list of such calls, which is what
    `Framed.calls` makes of a meaning in any notation.

    Attributes:
        tools: In the order in which they were listed.
        literals: How the run's meanings spell true, false and null, as each `Argument` does too.
        local_formats: Those of `CLOCK_FORMATS` whose values may lack seconds and a UTC offset,
            because the training pairs write them so.
    """

    tools: tuple[Tool, ...]
    literals: Literals = dataclasses.field(default_factory=Literals)
    local_formats: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Tool:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self.tools)

    def faults(self, data: CallData | Sequence[CallData]) -> list[str]:
        """Returns a sentence for each way in which calls break their schemas."""
        faults = []
        for call in self._with_inner_calls(data):
            name = call["name"]
            if name not in self:
                faults.append(f"there is no tool named {name!r:.80}")
                continue
            for place, message, is_absent in self._violations(call):
                if is_absent:
                    faults.append(f"{name} lacks its required argument {_role(place)}")
                else:
                    subject = f"{name}.{_role(place)}" if place else name
                    faults.append(f"{subject} breaks its schema: {message:.{_LONGEST_MESSAGE}}")
        return list(dict.fromkeys(faults))

    def missing(self, data: CallData | Sequence[CallData]) -> list[str]:
        """Returns the required arguments that are absent, but for those that may be null.

        Each is a role, such as `when/day`. With several calls it is like `set_timer.seconds`.
        """
        calls = list(self._with_inner_calls(data))
        names = []
        for call in (call for call in calls if call["name"] in self):
            tool = self[call["name"]]
            absent = (_role(v.place) for v in self._violations(call) if v.is_absent)
            roles = [needed for role in absent for needed in _needed(tool.nested, role)]
            names += [f"{tool.name}.{role}" for role in roles] if len(calls) > 1 else roles
        return list(dict.fromkeys(names))

    def completed(self, frame: Frame) -> Frame:
        """Returns calls with null for each unsaid argument that is required and may be null."""
        tool = self.get(frame.label)
        if tool:
            return self._completed(frame, tool.nested, tool)
        fillers = [
            (r, self.completed(f) if isinstance(f, Frame) else f) for r, f in frame.arguments
        ]
        return Frame(frame.label, tuple(fillers))

    def lists(self) -> dict[tuple[str, str], bool]:
        """Returns whether each (label, role) of a frame holds an array."""
        is_list: dict[tuple[str, str], bool] = {}
        pending = [(tool.name, tool.arguments) for tool in self.tools]
        for label, arguments in pending:
            for argument in arguments:
                # The items of all arrays share one label, so their roles have to agree.
                place = label, argument.role
                is_list[place] = argument.is_list and is_list.get(place, True)
                pending.append((OBJECT, argument.members))
        return is_list

    def spelled(self, literals: Literals) -> Self:
        """Returns the tools for a notation that spells true, false and null in this way."""
        tools = (Tool.of(t.name, t.description, t.parameters, literals) for t in self.tools)
        return dataclasses.replace(self, tools=tuple(tools), literals=literals)

    def to_json(self) -> dict[str, Any]:
        return {
            "tools": [tool.to_json() for tool in self.tools],
            "literals": list(self.literals),
            "local_formats": list(self.local_formats),
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        literals = Literals(*saved["literals"])
        tools = tuple(Tool.of(**tool, literals=literals) for tool in saved["tools"])
        return cls(tools, literals, tuple(saved["local_formats"]))

    @functools.cached_property
    def _by_name(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.tools}

    @functools.cached_property
    def _validators(self) -> dict[str, "Validator"]:
        from data_pipeline.schemas.validation import Validator  # It loads `jsonschema`.

        return {tool.name: Validator(tool.parameters, self.local_formats) for tool in self.tools}

    def _violations(self, call: CallData) -> list["Violation"]:
        """Leaves out the faults of an argument that is a call, since its result is unknown."""
        arguments = self._named_arguments(call)
        results = [place for place, _ in self._inner_calls(arguments, ())]
        return [
            violation
            for violation in self._validators[call["name"]].violations(arguments)
            if not any(violation.place[: len(place)] == place for place in results)
        ]

    def _named_arguments(self, call: CallData) -> Any:
        """Returns the arguments, with names for those that a Python call gives by position."""
        arguments = call["arguments"]
        if not isinstance(arguments, dict):
            return arguments
        tool = self[call["name"]]
        names = {key: tool.named(key) if key.isdecimal() else key for key in arguments}
        return {k if names[k] in arguments else names[k]: v for k, v in arguments.items()}

    def _with_inner_calls(self, data: CallData | Sequence[CallData]) -> Iterator[CallData]:
        for call in [data] if isinstance(data, Mapping) else data:
            yield call
            inner = [call for _, call in self._inner_calls(call["arguments"], ())]
            yield from self._with_inner_calls(inner)

    def _inner_calls(self, data: Any, place: JsonPath) -> Iterator[tuple[JsonPath, CallData]]:
        """Yields the calls that stand for values within some arguments, with their places."""
        if isinstance(data, list):
            for index, item in enumerate(data):
                yield from self._inner_calls(item, (*place, index))
        elif isinstance(data, dict):
            is_call = data.keys() == {"name", "arguments"} and isinstance(data["name"], str)
            if place and is_call and data["name"] in self:
                yield place, data
            else:
                for key, item in data.items():
                    yield from self._inner_calls(item, (*place, key))

    def _completed(self, frame: Frame, arguments: Sequence[Argument], tool: Tool | None) -> Frame:
        """Completes a call of `tool`, or without one an object in an array."""
        by_role = {argument.role: argument for argument in _walk(arguments)}
        order = {role: place for place, role in enumerate(by_role)}
        roles = [tool.named(role) if tool else role for role, _ in frame.arguments]
        fillers: list[tuple[str, Frame | Value]] = []
        for known_role, (role, filler) in zip(roles, frame.arguments, strict=True):
            if isinstance(filler, Frame) and filler.label == OBJECT and known_role in by_role:
                filler = self._completed(filler, by_role[known_role].members, None)
            elif isinstance(filler, Frame) and filler.label != LIST:
                filler = self.completed(filler)
            fillers.append((role, filler))
        for role in list(_unsaid_nulls(arguments, roles)):
            later = (n for n, other in enumerate(roles) if order.get(other, -1) > order[role])
            position = next(later, len(roles))
            roles.insert(position, role)
            fillers.insert(position, (role, self.literals.value(None)))
        return Frame(frame.label, tuple(fillers))


def _role(place: JsonPath) -> str:
    return role_of([key for key in place if isinstance(key, str)])


def _walk(arguments: Sequence[Argument]) -> Iterator[Argument]:
    """Yields nested arguments, each object before its members. Arrays are not entered."""
    for argument in arguments:
        yield argument
        if not argument.is_list:
            yield from _walk(argument.members)


def _needed(arguments: Sequence[Argument], role: str) -> list[str]:
    """Returns what must be asked for when a required role is absent: it, or an object's members."""
    argument = next((argument for argument in _walk(arguments) if argument.role == role), None)
    if argument is None or argument.is_list:
        return [] if argument and argument.nullable else [role]
    if argument.nullable:
        return []
    required = [member.role for member in argument.members if member.required]
    if not required:
        return [role]
    return [needed for member in required for needed in _needed(argument.members, member)]


def _unsaid_nulls(arguments: Sequence[Argument], said: Sequence[str]) -> Iterator[str]:
    for argument in arguments:
        if argument.role in said:
            continue
        is_begun = any(role.startswith(f"{argument.role}/") for role in said)
        if argument.required and argument.nullable and not is_begun:
            yield argument.role
        elif (is_begun or argument.required) and not argument.is_list:
            yield from _unsaid_nulls(argument.members, said)
