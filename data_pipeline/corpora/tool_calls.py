"""Fits a corpus's notation and its tools to each other, and checks its calls."""

import dataclasses
import logging
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from data_pipeline import DataSettings, InputError
from data_pipeline.example import Example
from data_pipeline.formalisms import Calls, Formalism
from data_pipeline.formalisms.structured.notation import Structured
from data_pipeline.schemas import Tools, tool_lists
from data_pipeline.schemas.arguments import Literals
from data_pipeline.schemas.tools import CLOCK_FORMATS
from data_pipeline.settings import NONE

_PYTHON = Literals("True", "False", "None")

logger = logging.getLogger(__name__)


def named(settings: DataSettings) -> Tools | None:
    """Returns the tools in the file that `data.tools` names, if it names one."""
    return None if settings.tools in ("", NONE) else tool_lists.read(settings.tools)


def of_rows(lists: Iterable[tuple[str, Any]]) -> Tools | None:
    """Returns all the tools that the rows of chats list."""
    try:
        return tool_lists.union(lists)
    except InputError as error:
        raise InputError(
            f"{error} Or name a file of tools in data.tools, or set it to {NONE} to use no schema."
        ) from None


def fitted(formalism: Formalism, tools: Tools, train: Sequence[Example]) -> tuple[Formalism, Tools]:
    """Returns the formalism as the schemas lay calls out, and the tools as the pairs spell them."""
    meanings = list(dict.fromkeys(example.meaning for example in train))
    if not isinstance(formalism, Structured):
        raise InputError(
            f"data.tools is for meanings that are calls, in JSON or as Python writes them, and "
            f"these are in the formalism {formalism.name}. Leave that key out."
        )
    formalism = formalism.fit_to_schemas(meanings, tools.keys(), tools.lists())
    if not formalism.has_calls:
        raise InputError(
            f"data.tools is for meanings that are calls, and these name none of its tools, such as "
            f'{next(iter(tools))}. Write each as {{"name": …, "arguments": {{…}}}}.'
        )
    if isinstance(formalism, Calls):
        tokens = {token for meaning in meanings for token in formalism.tokenize(meaning)}
        is_python = tokens.isdisjoint(Literals()) or not tokens.isdisjoint(_PYTHON)
        tools = tools.spelled(_PYTHON if is_python else Literals())
    return formalism, _with_local_formats(formalism, tools, meanings)


def checker(formalism: Formalism, tools: Tools) -> Callable[[Example], None]:
    """Returns a function that raises `InputError` for an example that breaks its schema."""
    assert isinstance(formalism, Structured), "`fitted` comes first"
    sound: set[str] = set()

    def check(example: Example) -> None:
        if example.meaning in sound:
            return
        if faults := tools.faults(formalism.calls(formalism.parse(example.meaning))):
            raise InputError(f"{faults[0]}. Correct the call or the schema.")
        sound.add(example.meaning)

    return check


def _with_local_formats(formalism: Structured, tools: Tools, meanings: Sequence[str]) -> Tools:
    """Lets a format do without seconds and a UTC offset, if only so are the pairs' values valid."""
    schemas = repr([tool.parameters for tool in tools.values()])
    formats = [name for name in CLOCK_FORMATS if f"'format': '{name}'" in schemas]
    calls = [formalism.calls(tree) for tree in formalism.parseable(meanings)] if formats else []
    strict = dataclasses.replace(tools, local_formats=())
    faulty = [(data, faults) for data in calls if (faults := strict.faults(data))]
    local_formats = []
    for name in formats:
        lenient = dataclasses.replace(tools, local_formats=(name,))
        if any(len(lenient.faults(data)) < len(faults) for data, faults in faulty):
            local_formats.append(name)
            logger.info(
                "The pairs write the format %s without the seconds or the UTC offset that JSON "
                "Schema asks for, so a call may too",
                name,
            )
    return dataclasses.replace(tools, local_formats=tuple(local_formats))
