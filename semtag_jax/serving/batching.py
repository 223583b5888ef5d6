"""Parses concurrent requests together."""

import asyncio
import concurrent.futures
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from data_pipeline.files import Table
from semtag_jax.parsing import Parse, Parser


class _Waiting(NamedTuple):
    questions: Sequence[str]
    table: Table | None
    n_best: int
    parses: asyncio.Future[list[Parse]]


class Batcher:
    """Whatever arrives during one search shares the next, so a lone request never waits."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._waiting: list[_Waiting] = []
        self._worker: asyncio.Task[None] | None = None
        # Its own, so that slow queries in the shared pool cannot hold up parsing.
        self._thread = concurrent.futures.ThreadPoolExecutor(1)

    async def parse(
        self, questions: Sequence[str], table: Table | None, n_best: int
    ) -> list[Parse]:
        parses = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(questions, table, n_best, parses))
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await parses

    async def _work(self) -> None:
        while self._waiting:
            n_best = self._waiting[0].n_best  # It can widen the beam, and so change a parse.
            batch = [each for each in self._waiting if each.n_best == n_best]
            self._waiting = [each for each in self._waiting if each.n_best != n_best]
            try:
                found = iter(await asyncio.wrap_future(self._thread.submit(self._search, batch)))
            except Exception as error:
                for each in batch:
                    if not each.parses.done():
                        each.parses.set_exception(error)
                continue
            for each in batch:
                own = list(itertools.islice(found, len(each.questions)))
                if not each.parses.done():  # Its request may have been cancelled.
                    each.parses.set_result(own)

    def _search(self, batch: Sequence[_Waiting]) -> list[Parse]:
        questions = [question for each in batch for question in each.questions]
        tables = [each.table for each in batch if each.table for _ in each.questions]
        n_best = batch[0].n_best
        return self._parser.parse(questions, tables if batch[0].table else None, n_best=n_best)
