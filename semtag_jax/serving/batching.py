"""Parses concurrent requests together, in short turns, so that none holds up the others."""

import asyncio
import collections
import concurrent.futures
import dataclasses
import datetime
from collections.abc import Sequence
from typing import NamedTuple

from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.table import Table
from semtag_jax.prediction import Parse, Parser

# A question of more characters than this may take far longer than a batch of short ones.
LONG_QUESTION = 200


class _Options(NamedTuple):
    """The arguments of `Parser.parse` that hold for all the questions of one request.

    With `in_full`, they are for `Parser.guesses`.
    """

    table: Table | None
    n_best: int
    now: datetime.datetime | None
    values: CurrentNames | None
    in_full: bool


@dataclasses.dataclass(eq=False)
class _Request:
    """`characters` counts those of the `waiting` questions, as a measure of the work left."""

    waiting: collections.deque[str]
    characters: int
    options: _Options
    result: asyncio.Future[list[Parse]]
    parses: list[Parse] = dataclasses.field(default_factory=list)


_Turn = list[tuple[_Request, str]]


class Batcher:
    """Searches short questions in batches, and beside them long questions, one by one."""

    def __init__(self, parser: Parser) -> None:
        self._short = _Lane(parser, parser.settings.decode.batch_size)
        self._long = _Lane(parser, batch_size=1)

    async def parse(
        self,
        questions: Sequence[str],
        table: Table | None,
        n_best: int,
        now: datetime.datetime | None = None,
        values: CurrentNames | None = None,
        *,
        in_full: bool = False,
    ) -> list[Parse]:
        """If this is cancelled, the questions that still wait for their turn are dropped."""
        options = _Options(table, n_best, now, values, in_full)
        short = self._short.submit([q for q in questions if not _is_long(q)], options)
        long = self._long.submit([q for q in questions if _is_long(q)], options)
        try:
            short_parses, long_parses = map(iter, await asyncio.gather(short, long))
        finally:  # If one lane fails, the other's work is of no use.
            short.cancel()
            long.cancel()
        return [next(long_parses if _is_long(q) else short_parses) for q in questions]


def _is_long(question: str) -> bool:
    return len(question) > LONG_QUESTION


class _Lane:
    """A thread that searches one batch, or turn, at a time.

    The requests with the least work left go first. But the oldest request is never left out of
    two turns in a row, so a stream of small ones cannot starve it either.
    """

    def __init__(self, parser: Parser, batch_size: int) -> None:
        self._parser = parser
        self._batch_size = batch_size
        self._requests: list[_Request] = []  # The oldest is first.
        self._worker: asyncio.Task[None] | None = None
        # Its own, so that slow queries in the shared pool cannot hold up parsing.
        self._thread = concurrent.futures.ThreadPoolExecutor(1)

    def submit(self, questions: Sequence[str], options: _Options) -> asyncio.Future[list[Parse]]:
        result = asyncio.get_running_loop().create_future()
        if not questions:
            result.set_result([])
            return result
        characters = sum(map(len, questions))
        self._requests.append(_Request(collections.deque(questions), characters, options, result))
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return result

    async def _work(self) -> None:
        is_oldest_due = False
        while requests := [request for request in self._requests if not request.result.done()]:
            self._requests, oldest = requests, requests[0]
            order = sorted(requests, key=lambda request: request.characters)
            if is_oldest_due:
                order.remove(oldest)
                order.insert(0, oldest)
            turn = _take_turn(order, self._batch_size)
            is_oldest_due = all(request is not oldest for request, _ in turn)
            await self._answer(turn)
        self._requests = []

    async def _answer(self, turn: _Turn) -> None:
        requests = dict.fromkeys(request for request, _ in turn)
        try:
            parses = await asyncio.wrap_future(self._thread.submit(self._search, turn))
        except Exception as error:
            for request in requests:
                if not request.result.done():
                    request.result.set_exception(error)
            return
        for (request, _), parse in zip(turn, parses, strict=True):
            request.parses.append(parse)
        for request in requests:
            if not request.waiting and not request.result.done():  # It may have been cancelled.
                request.result.set_result(request.parses)

    def _search(self, turn: _Turn) -> list[Parse]:
        questions = [question for _, question in turn]
        options = [request.options for request, _ in turn]
        search = self._parser.guesses if options[0].in_full else self._parser.parse
        return search(
            questions,
            [option.table for option in options if option.table] or None,
            n_best=options[0].n_best,
            now=[option.now for option in options],
            values=[option.values for option in options],
        )


def _take_turn(requests: Sequence[_Request], batch_size: int) -> _Turn:
    """Takes questions from the first request, and then from those that may share its search."""
    turn: _Turn = []
    first = requests[0].options
    for request in requests:
        # `n_best` can widen the beam, and so change a parse.
        if (request.options.n_best, request.options.in_full) != (first.n_best, first.in_full):
            continue
        while request.waiting and len(turn) < batch_size:
            question = request.waiting.popleft()
            request.characters -= len(question)
            turn.append((request, question))
    return turn
