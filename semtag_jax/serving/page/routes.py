"""The page, and the requests that its script makes. They are no part of the documented API."""

import asyncio
import datetime
import functools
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


def router(service: Service, origin: about.ParserOrigin, *, local: bool) -> fastapi.APIRouter:
    """Returns the routes. Nothing is read or computed until the page asks for it.

    A run's own questions, and the rows of the server's table, go only to a browser on this
    machine: with `local`, and through no proxy.
    """
    routes = fastapi.APIRouter(include_in_schema=False)

    def is_trusted(connection: fastapi.Request) -> bool:
        return local and not limits.seems_proxied(connection)

    @functools.cache
    def offered(trusted: bool) -> list[Example]:
        if origin.examples is not None:
            return [Example(question, "") for question in origin.examples if question.strip()]
        if not (trusted and origin.workdir):
            return []
        return examples.of_run(origin.workdir, service.parser.preprocessor.formalism, service.table)

    @routes.get("/")
    def page() -> Response:
        html, policy = document.render()
        return HTMLResponse(html, headers={"Content-Security-Policy": policy})

    @routes.get("/page/about")
    def about_the_parser(connection: fastapi.Request) -> Response:
        return json_response(about.described(service, origin, offered(is_trusted(connection))))

    @routes.post("/page/ask")
    async def ask(request: PageQuestion, connection: fastapi.Request) -> Response:
        with service.queueing(1):
            answer = await cancelling.while_connected(connection, _answer(service, request))
        return json_response(answer)

    @routes.post("/page/check")
    async def check(request: PageCorrection, connection: fastapi.Request) -> Response:
        with refusing_mistakes():
            pair = await _pair(service, request, request.meaning)
            asked_at, with_rows = (
                moment(request.asked_at),
                is_trusted(connection) or bool(request.table),
            )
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
