"""The routes."""

import asyncio
import dataclasses
import json
import logging
from typing import Annotated, Any, Literal

import fastapi
import pydantic
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response

import semtag_jax
from data_pipeline import InputError
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.example import moment
from data_pipeline.table import Cell, Table
from semtag_jax.prediction import Parse, Parser, situations
from semtag_jax.prediction.parse import reply
from semtag_jax.serving import cancelling, limits, page
from semtag_jax.serving.answering import Answerer
from semtag_jax.serving.batching import Batcher

logger = logging.getLogger(__name__)


class _Strict(pydantic.BaseModel, strict=True, extra="forbid", allow_inf_nan=False):
    pass


class TableBody(_Strict):
    """The table itself. A request cannot name a file."""

    header: list[str]
    rows: list[list[Cell]] = []
    types: list[Literal["text", "real"]] = []
    id: str = ""


class ParseRequest(_Strict):
    questions: Annotated[
        list[Annotated[str, pydantic.Field(max_length=limits.QUESTION_CHARACTERS)]],
        pydantic.Field(max_length=limits.QUESTIONS),
    ]
    n_best: Annotated[int, pydantic.Field(ge=1, le=limits.N_BEST)] = 1
    answer: bool = False
    table: TableBody | None = None
    now: str | None = None
    values: dict[str, Any] | None = None


@dataclasses.dataclass(frozen=True)
class Reply(Parse):
    """What `semtag predict --json` prints."""

    question: str = ""
    valid: bool = False


class ParseResponse(pydantic.BaseModel):
    parses: list[Reply]


def make_app(
    parser: Parser,
    table: Table | None = None,
    *,
    values: CurrentNames | None = None,
    local: bool = False,
) -> fastapi.FastAPI:
    """Returns the ASGI application.

    Args:
        parser: Already warm, or the first requests will be slow.
        table: For the requests that bring none.
        values: The names that exist, for the requests that bring none.
        local: Whether to refuse requests that are not addressed to this machine's loopback.
    """
    needs_table = not table and not _takes(parser, None)
    # This refuses a table, values or a key that does not apply.
    parser.parse([], [] if needs_table else table, values=values)
    try:
        answerer = Answerer(parser.executor)
    except InputError as error:
        logger.info("Requests for rows will be refused: %s", error)
        answerer = None
    html, policy = page.render(
        parser.settings.name, answers=bool(answerer), needs_table=needs_table
    )
    batcher, queued = Batcher(parser), 0

    # FastAPI's own pages for the schema load their scripts from elsewhere.
    app = fastapi.FastAPI(
        title="semtag", version=semtag_jax.__version__, docs_url=None, redoc_url=None
    )
    app.add_middleware(limits.guarded, local=local)
    app.add_middleware(cancelling.refusing_when_stopped)
    app.exception_handler(RequestValidationError)(_invalid)

    async def replies(request: ParseRequest) -> list[dict[str, Any]]:
        own = await asyncio.to_thread(_table, request.table) if request.table else table
        if not _takes(parser, own):
            problem = "takes none" if own else "needs one, with a header and rows"
            raise fastapi.HTTPException(422, f"table: this parser {problem}")
        # A mistake shows here, and so does not fail the other requests of a batch.
        try:
            now = None if request.now is None else moment(request.now)
            names = values
            if request.values is not None:
                names = await asyncio.to_thread(_names, request.values, parser)
        except InputError as error:
            detail = str(error).encode(errors="backslashreplace").decode()
            raise fastapi.HTTPException(422, detail) from None
        parses = await batcher.parse(request.questions, own, request.n_best, now, names)
        if answerer and (request.answer or own):
            parses = [await answerer.answered(parse, own) for parse in parses]
        return [reply(*pair, own) for pair in zip(request.questions, parses, strict=True)]

    @app.post("/parse", response_model=ParseResponse)
    async def parse(request: ParseRequest, connection: fastapi.Request) -> Response:
        nonlocal queued
        count = len(request.questions)
        if queued + count > limits.QUEUE:
            raise fastapi.HTTPException(503, "the queue is full", {"Retry-After": "1"})
        if request.answer and not answerer:
            raise fastapi.HTTPException(422, "answer: this server has no database")
        queued += count
        try:
            return _json({"parses": await cancelling.while_connected(connection, replies(request))})
        finally:
            queued -= count

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", response_class=HTMLResponse)
    async def try_questions() -> Response:
        return HTMLResponse(html, headers={"Content-Security-Policy": policy})

    return app


def _takes(parser: Parser, table: Table | None) -> bool:
    """Returns whether the parser's questions come with such a table, or without one."""
    try:
        parser.preprocessor.check_table(table)
    except InputError:
        return False
    return True


def _table(body: TableBody) -> Table:
    try:
        return Table(body.header, body.rows, body.types, body.id)
    except InputError as error:
        raise fastapi.HTTPException(422, f"table: {error}") from None


def _names(values: dict[str, Any], parser: Parser) -> CurrentNames:
    count = sum(len(names) for names in values.values() if isinstance(names, list | dict))
    if count > limits.NAMES:
        raise InputError(
            f"values has {count:,} names, and a request may have {limits.NAMES:,}. "
            "Give more with `semtag serve --values`."
        )
    return situations.current_names(values, parser.preprocessor)


async def _invalid(_: fastapi.Request, error: RequestValidationError) -> Response:
    """Names the first fault, without FastAPI's copy of the input."""
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"][1:])) if first["type"] != "json_invalid" else ""
    return _json({"detail": f"{place or 'the body must be a JSON object'}: {first['msg']}"}, 422)


def _json(content: Any, status: int = 200) -> Response:
    """Writes ASCII, since a question or a cell may hold a surrogate that UTF-8 cannot."""
    return Response(json.dumps(content), status, media_type="application/json")
