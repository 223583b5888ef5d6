"""The page, and the requests that its script makes. They are no part of the documented API."""

import asyncio
import datetime
import secrets
from typing import Any

import fastapi
from fastapi.responses import HTMLResponse, Response

from data_pipeline import InputError
from data_pipeline.example import Example, moment
from semtag_jax.prediction import Parse
from semtag_jax.serving import cancelling, limits
from semtag_jax.serving.bodies import StrictBody, TableBody, json_response, refusing_mistakes
from semtag_jax.serving.page import about, corrections, document, examples, highlights
from semtag_jax.serving.service import Service


class PageQuestion(StrictBody):
    """What the form holds. `now` is empty unless the person has set it."""

    question: str
    now: str = ""
    table: TableBody | None = None


class PageCorrection(PageQuestion):
    """A question with its right meaning. `asked_at` is the time that it was parsed for."""

    meaning: str
    asked_at: str


def router(service: Service, origin: about.ParserOrigin) -> fastapi.APIRouter:
    """Returns the routes.

    A user's own questions, and the rows of the server's table, go only to a browser that has opened
    the page with `origin.key`. Loopback proves nothing, since a proxy comes from there too.
    """
    routes = fastapi.APIRouter(include_in_schema=False)
    # A cookie is shared by all ports of a host, so each server has a name of its own for it.
    cookie = f"semtag-{secrets.token_hex(4)}"
    if origin.examples is not None:
        for_all = for_owner = [Example(line, "") for line in origin.examples if line.strip()]
    else:
        for_owner = examples.of_run(origin.workdir, service) if origin.workdir else []
        for_all = for_owner if service.parser.settings.data.corpus else []

    def is_key(given: str) -> bool:
        return bool(origin.key) and secrets.compare_digest(ascii(given), ascii(origin.key))

    @routes.get("/")
    def page(key: str = "") -> Response:
        html, policy = document.render()
        response = HTMLResponse(html, headers={"Content-Security-Policy": policy})
        if is_key(key):
            response.set_cookie(cookie, key, httponly=True, samesite="strict")
        return response

    @routes.get("/page/about")
    def about_the_parser(connection: fastapi.Request) -> Response:
        offered = for_owner if is_key(connection.cookies.get(cookie, "")) else for_all
        if not offered and origin.examples is None:
            offered = examples.of_schema(service.parser)
        return json_response(about.described(service, origin, offered))

    @routes.post("/page/ask")
    async def ask(request: PageQuestion, connection: fastapi.Request) -> Response:
        with service.queueing(1):
            answer = await cancelling.while_connected(connection, _answer(service, request))
        return json_response(answer)

    @routes.post("/page/check")
    async def check(request: PageCorrection, connection: fastapi.Request) -> Response:
        with refusing_mistakes():
            pair = await _pair(service, request, request.meaning)
            asked_at = moment(request.asked_at)
            with_rows = bool(request.table) or is_key(connection.cookies.get(cookie, ""))
            correction = await asyncio.to_thread(
                corrections.checked, pair, service.parser, asked_at, with_rows=with_rows
            )
        return json_response(correction._asdict())

    return routes


async def _answer(service: Service, request: PageQuestion) -> dict[str, Any]:
    """Returns what `POST /parse` would answer, with its highlights and alternatives."""
    with refusing_mistakes():
        asked = await _pair(service, request)
    question, table = asked.utterance, asked.context
    now = asked.now or datetime.datetime.now().astimezone().replace(microsecond=0)

    async def guessed(n_best: int) -> Parse:
        batcher, values = service.batcher, service.values
        return (await batcher.parse([question], table, n_best, now, values, in_full=True))[0]

    # A beam that is widened for the alternatives may find another parse than applications get.
    best, wider = await guessed(1), await guessed(limits.N_BEST)
    others = [p for p in (wider, *wider.alternatives) if p.guess != best.guess and p.valid]
    if service.answerer and not best.objection:
        best = await service.answerer.answered(best, table)
    shown = await asyncio.to_thread(highlights.of, question, best, service.parser.preprocessor)
    return {
        "parse": best.to_json(),
        "asked_at": now.isoformat(),
        "marks": [mark._asdict() for mark in shown.marks],
        "pieces": shown.pieces,
        "alternatives": [
            {
                "meaning": other.guess,
                "confidence": other.confidence,
                "pieces": highlights.differences(other.guess, best.guess),
            }
            for other in others[: limits.N_BEST - 1]
        ],
    }


async def _pair(service: Service, request: PageQuestion, meaning: str = "") -> Example:
    """Reads the form, or raises `InputError`."""
    if len(request.question) > limits.QUESTION_CHARACTERS:
        raise InputError(
            f"the question is too long. It has {len(request.question):,} characters, "
            f"and the limit is {limits.QUESTION_CHARACTERS:,}."
        )
    table = await service.table_for(request.table)
    now = moment(request.now) if request.now else None
    return Example(request.question, meaning, context=table, now=now)
