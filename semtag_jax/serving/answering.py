"""Runs the queries of concurrent requests."""

import asyncio
import dataclasses
import logging

from data_pipeline.execution import Executor
from data_pipeline.table import Table
from semtag_jax.prediction import Parse

logger = logging.getLogger(__name__)


class Answerer:
    """Gives a thread one query at a time, so requests take turns and a cancelled one ends soon."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._logged_failure: str | None = None

    async def answered(self, parse: Parse, table: Table | None) -> Parse:
        """Returns what `Parse.answered` does, and logs once that the database has failed."""
        alone = dataclasses.replace(parse, alternatives=())
        answered = await asyncio.to_thread(alone.answered, self._executor, table)
        if answered.rows is not None:
            self._logged_failure = None
        elif answered.database_failed and answered.error != self._logged_failure:
            self._logged_failure = answered.error
            logger.warning("Questions get no rows for now: %s", answered.error)
        alternatives = [await self.answered(other, table) for other in parse.alternatives]
        return dataclasses.replace(answered, alternatives=tuple(alternatives))
