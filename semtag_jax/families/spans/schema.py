"""What the tools' schemas add to a catalogue: the tools, arguments and values that no pair uses."""

import collections
import dataclasses
from collections.abc import Callable, Iterable, Mapping

from data_pipeline import text
from data_pipeline.formalisms.frames import Frame
from data_pipeline.schemas import Argument, Tool, Tools
from data_pipeline.values import requests
from semtag_jax.families.spans.catalogue import Catalogue, Signature
from semtag_jax.families.spans.forms import Place
from semtag_jax.families.spans.parts import Slot

Arguments = Mapping[tuple[str, str], Argument]


def arguments_by_role(roots: Iterable[Frame], tools: Tools | None) -> Arguments:
    """Returns the schema of each (tool, role). A role is spelled as any pairs have it."""
    used = collections.defaultdict[str, set[str]](set)
    for frame in (frame for root in roots for frame in root.walk()):
        used[frame.label].update(role for role, _ in frame.arguments)
    arguments: dict[tuple[str, str], Argument] = {}
    for tool in tools.values() if tools else ():
        for argument in tool.arguments:
            roles = [role for role in used[tool.name] if tool.named(role) == argument.role]
            arguments |= {(tool.name, role): argument for role in sorted(roles) or [argument.role]}
    return arguments


def without_required_nulls(frame: Frame, tools: Tools | None) -> Frame:
    """Undoes `Tools.completed`, so that an argument which is null is learned as absent."""
    if not tools:
        return frame
    tool, null = tools.get(frame.label), tools.literals.value(None)
    kept = []
    for role, filler in frame.arguments:
        argument = tool and tool.argument(role)
        if isinstance(filler, Frame):
            kept.append((role, without_required_nulls(filler, tools)))
        elif not (filler == null and argument and argument.required):
            kept.append((role, filler))  # type: ignore[arg-type]
    return Frame(frame.label, tuple(kept))


def extended(
    catalogue: Catalogue, tools: Tools, arguments: Arguments, forms: Mapping[Place, str]
) -> Catalogue:
    """Returns the catalogue with every tool, and a slot for every way to fill its arguments."""
    signatures = dict(catalogue.signatures)
    for tool in tools.values():
        learned = signatures.get(
            tool.name, Signature((), (), (), is_root=True, answers=False, reversals=())
        )
        roles = {
            role: argument for (name, role), argument in arguments.items() if name == tool.name
        }
        slots = {
            Slot(place.role, "span", form, place.kind)
            for place, form in forms.items()
            if place.label == tool.name
        }
        read_from_words = {slot.role for slot in slots}
        choices = {
            Slot(role, "constant", *value)
            for role, argument in roles.items()
            for value in argument.enum
            if role not in read_from_words
        }
        on_words = {slot for slot in choices if slot.role in catalogue.repeated}
        signatures[tool.name] = dataclasses.replace(
            learned,
            slots=sorted({*learned.slots, *slots, *on_words}),
            constants=sorted({*learned.constants, *choices - on_words}),
            roles=list(dict.fromkeys([*learned.roles, *roles])),
            required=[role for role in roles if roles[role].required and not roles[role].nullable],
            description=tool.description,
            descriptions={role: a.description for role, a in roles.items() if a.description},
            answers=learned.answers or _starts_with(tool, requests.asks),
            undoes=learned.undoes or _starts_with(tool, requests.undoes),
        )
    return dataclasses.replace(catalogue, signatures=dict(sorted(signatures.items())))


def _starts_with(tool: Tool, is_verb: Callable[[str], bool]) -> bool:
    """Returns whether a word of a tool's name, or the first of its description, is such a verb."""
    return any(map(is_verb, [*text.name_words(tool.name), *text.name_words(tool.description)[:1]]))
