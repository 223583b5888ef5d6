"""What the page says of its parser: its name, and the tools or tables that it knows."""

import contextlib
import hashlib
import os
import pathlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from data_pipeline import InputError
from data_pipeline.example import Example
from data_pipeline.files import paths
from data_pipeline.formalisms.structured.notation import Structured
from data_pipeline.schemas.arguments import Argument
from semtag_jax.prediction import Parser
from semtag_jax.serving.service import Service


class ParserOrigin(NamedTuple):
    """Where a served parser comes from.

    Attributes:
        workdir: Its run folder or export.
        examples: The questions for the page to offer, in place of any from that folder.
        key: The secret that shows a visitor to be the server's owner. Without one, nobody is.
    """

    workdir: paths.Name | None = None
    examples: Sequence[str] | None = None
    key: str = ""


class _Member(NamedTuple):
    """An argument or a column."""

    name: str
    type: str = ""
    required: bool = False


def described(
    service: Service, origin: ParserOrigin, examples: Sequence[Example]
) -> dict[str, Any]:
    """Returns all that the page shows before it is asked anything."""
    parser = service.parser
    formalism = parser.preprocessor.formalism
    location = _location(origin.workdir) if origin.workdir else parser.settings.name
    tables = {"table": service.table.columns} if service.table else database_tables(parser)
    return {
        "name": pathlib.PurePath(location).name,
        # The browser keeps corrections under this, so training the folder again leaves it alone.
        "id": hashlib.sha256(ascii((location, formalism.name)).encode()).hexdigest()[:6],
        "family": parser.settings.parser.family,
        "notation": formalism.name,
        "needs_table": service.needs_table,
        "no_call": "[]" if isinstance(formalism, Structured) and formalism.has_calls else None,
        "examples": [
            {
                "question": pair.utterance,
                "table": [pair.context.header, *pair.context.rows] if pair.context else None,
            }
            for pair in examples
        ],
        "tools": _tools(parser),
        "tables": [_entry(name, "", list(map(_Member, tables[name]))) for name in tables],
    }


def database_tables(parser: Parser) -> Mapping[str, Sequence[str]]:
    """Returns the columns of each table in the database, or else of those that the run saved."""
    with contextlib.suppress(InputError):  # There is no database, or it is locked or gone.
        return parser.executor.schema()
    return parser.ranker_models.schema.tables if parser.ranker_models.schema else {}


def _location(workdir: paths.Name) -> str:
    name = os.fspath(workdir)
    return name if paths.is_remote(name) else os.path.normpath(paths.local(name).absolute())


def _tools(parser: Parser) -> list[dict[str, Any]]:
    """Without schemas, the tools are those that the training pairs call."""
    if tools := parser.preprocessor.tools:
        return [
            _entry(tool.name, tool.description, list(map(_argument, tool.arguments)))
            for tool in tools.values()
        ]
    roles = parser.preprocessor.roles or {}
    return [_entry(name, "", list(map(_Member, roles[name]))) for name in roles]


def _argument(argument: Argument) -> _Member:
    choices = "" if argument.type == "boolean" else " | ".join(v.text for v in argument.enum)
    kind = choices or argument.format or argument.type
    if argument.is_list:
        kind = f"list of {kind}" if kind else "list"
    return _Member(argument.role, kind, argument.required)


def _entry(name: str, description: str, members: Sequence[_Member]) -> dict[str, Any]:
    return {"name": name, "description": description, "members": [m._asdict() for m in members]}
