"""Names each value of a call by its tool and its argument, as the keys of `values` do."""

import collections
from collections.abc import Iterable, Iterator, Sequence

from data_pipeline.formalisms.frames import WORDS, Frame, Value
from data_pipeline.formalisms.structured.layout import LIST, OBJECT
from data_pipeline.schemas.arguments import Argument
from data_pipeline.schemas.tools import Tools


def values_of(
    frame: Frame, tools: Tools | None, tool: str = "", outer: str = ""
) -> Iterator[tuple[str, str, Value]]:
    """Yields each (tool, role, value) in a frame that may lie within the role `outer` of `tool`.

    A member of the objects in an array has a role such as `cups/tea`.

    >>> list(values_of(Frame("brew", (("cups", Frame("{}", (("tea", Value("mint")),))),)), None))
    [('brew', 'cups/tea', Value(text='mint', kind='string'))]
    """
    is_call = frame.label not in ("", LIST, OBJECT)
    tool = frame.label if is_call else tool
    for role, filler in frame.arguments:
        if role == WORDS:
            continue
        if is_call:
            path = tools[tool].named(role) if tools and tool in tools else role
        else:
            path = f"{outer}/{role}" if frame.label == OBJECT else outer
        if isinstance(filler, Frame):
            yield from values_of(filler, tools, tool, path)
        elif tool:
            yield tool, path, filler


def learn(frames: Iterable[Frame], tools: Tools | None) -> dict[str, list[str]]:
    """Returns the roles of each tool that hold values, by its schema or in some frames."""
    roles = collections.defaultdict[str, set[str]](set)
    for name, tool in (tools or {}).items():
        roles[name].update(_roles(tool.arguments))
    for frame in frames:
        for name, role, _ in values_of(frame, tools):
            roles[name].add(role)
    return {name: sorted(roles[name]) for name in sorted(roles)}


def _roles(arguments: Sequence[Argument]) -> Iterator[str]:
    for argument in arguments:
        inner = [f"{argument.role}/{role}" for role in _roles(argument.members)]
        yield from inner or [argument.role]
