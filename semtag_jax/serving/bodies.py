"""The JSON that requests bring, and that responses are written in."""

import contextlib
import json
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import pydantic
from starlette.exceptions import HTTPException
from starlette.responses import Response

from data_pipeline import InputError
from data_pipeline.table import Cell
from semtag_jax.serving import limits


class StrictBody(pydantic.BaseModel, strict=True, extra="forbid", allow_inf_nan=False):
    """An object that has only the named fields, each of exactly its type."""


class TableBody(StrictBody):
    """The table itself. A request cannot name a file."""

    header: list[str]
    rows: list[list[Cell]] = []
    types: list[Literal["text", "real"]] = []
    id: str = ""


class ParseRequest(StrictBody):
    questions: Annotated[
        list[Annotated[str, pydantic.Field(max_length=limits.QUESTION_CHARACTERS)]],
        pydantic.Field(max_length=limits.QUESTIONS),
    ]
    n_best: Annotated[int, pydantic.Field(ge=1, le=limits.N_BEST)] = 1
    answer: bool = False
    table: TableBody | None = None
    now: str | None = None
    values: dict[str, Any] | None = None


@contextlib.contextmanager
def refusing_mistakes() -> Iterator[None]:
    """Gives 422 for an `InputError`, where that can only be the request's own fault."""
    try:
        yield
    except InputError as error:
        raise HTTPException(422, str(error).encode(errors="backslashreplace").decode()) from None


def json_response(content: Any, status: int = 200) -> Response:
    """Writes ASCII, since a question or a cell may hold a surrogate that UTF-8 cannot."""
    return Response(json.dumps(content), status, media_type="application/json")
