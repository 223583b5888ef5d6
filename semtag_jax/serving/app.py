"""The routes."""

import asyncio
import dataclasses
from typing import Any

import fastapi
import pydantic
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response

import semtag_jax
from data_pipeline import InputError
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.example import moment
from data_pipeline.table import Table
from semtag_jax.prediction import Parse, Parser, situations
from semtag_jax.prediction.parse import reply
from semtag_jax.serving import cancelling, limits
from semtag_jax.serving.bodies import ParseRequest, json_response, refusing_mistakes
from semtag_jax.serving.page import routes as page_routes
from semtag_jax.serving.page.about import ParserOrigin
from semtag_jax.serving.service import Service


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
    origin: ParserOrigin | None = None,
    local: bool = False,
) -> fastapi.FastAPI:
    """Returns the ASGI application.

    Args:
        parser: Already warm, or the first requests will be slow.
        table: For the requests that bring none.
        values: The names that exist, for the requests that bring none.
        origin: What the page takes the parser's name and its example questions from.
        local: Whether to refuse requests that are not addressed to this machine's loopback.
    """
    service = Service(parser, table, values)

    # FastAPI's own pages for the schema load their scripts from elsewhere.
    app = fastapi.FastAPI(
        title="semtag", version=semtag_jax.__version__, docs_url=None, redoc_url=None
    )
    app.add_middleware(limits.guarded, local=local)
    app.add_middleware(cancelling.refusing_when_stopped)
    app.exception_handler(RequestValidationError)(_invalid)

    @app.post("/parse", response_model=ParseResponse)
    async def parse(request: ParseRequest, connection: fastapi.Request) -> Response:
        with service.queueing(len(request.questions)):
            replies = await cancelling.while_connected(connection, _replies(service, request))
        return json_response({"parses": replies})

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    app.include_router(page_routes.router(service, origin or ParserOrigin()))
    return app


async def _replies(service: Service, request: ParseRequest) -> list[dict[str, Any]]:
    # A mistake shows here, and so does not fail the other requests of a batch.
    with refusing_mistakes():
        if request.answer and not service.answerer:
            raise InputError("answer: this server has no database")
        table = await service.table_for(request.table)
        now = None if request.now is None else moment(request.now)
        names = service.values
        if request.values is not None:
            names = await asyncio.to_thread(_names, request.values, service.parser)
    parses = await service.batcher.parse(request.questions, table, request.n_best, now, names)
    if service.answerer and (request.answer or table):
        parses = [await service.answerer.answered(parse, table) for parse in parses]
    return [reply(*pair, table) for pair in zip(request.questions, parses, strict=True)]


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
    detail = f"{place or 'the body must be a JSON object'}: {first['msg']}"
    return json_response({"detail": detail}, 422)
