"""Checks calls against their tools' schemas, and against the names that exist now."""

from collections.abc import Sequence
from typing import NamedTuple

from data_pipeline.batches import Preprocessor
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.formalisms import Tree
from data_pipeline.formalisms.frames import Framed
from data_pipeline.schemas import roles

# These say that an argument has no value.
_ABSENCES = ("null", "None", "[]", "{}")


class CallFaults(NamedTuple):
    """Why an application cannot act on a call, and the required arguments that it lacks."""

    objections: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


def check(
    meaning: Tree, preprocessor: Preprocessor, names: CurrentNames, unsaid: Sequence[str] = ()
) -> CallFaults:
    """Checks a meaning. `unsaid` has the required arguments that its family knows to be absent."""
    formalism, tools = preprocessor.formalism, preprocessor.tools
    objections: list[str] = []
    missing: list[str] = []
    if tools and isinstance(formalism, Framed):
        calls = formalism.calls(meaning)
        objections = tools.faults(calls)
        missing = tools.missing(calls) if objections else []
    if others := [name for name in dict.fromkeys(unsaid) if name not in missing]:
        objections.append(f"the request does not give {', '.join(others)}")
    if names and isinstance(formalism, Framed):
        objections += [
            f"{value.text!r} is not among the values of {key}"
            for tool, role, value in roles.values_of(formalism.frame(meaning), tools)
            if (key := names.key(tool, role)) and not names.has(tool, role, value.text)
            if not (value.kind == "literal" and value.text in _ABSENCES)
        ]
    return CallFaults(tuple(dict.fromkeys(objections)), (*missing, *others))
