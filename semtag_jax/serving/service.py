"""What `POST /parse` and the page share: the parser, its defaults, and one queue."""

import asyncio
import contextlib
import logging
from collections.abc import Iterator

from starlette.exceptions import HTTPException

from data_pipeline import InputError
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.formalisms.frames import Framed
from data_pipeline.table import Table
from semtag_jax.prediction import Parser
from semtag_jax.serving import limits
from semtag_jax.serving.answering import Answerer
from semtag_jax.serving.batching import Batcher
from semtag_jax.serving.bodies import TableBody

logger = logging.getLogger(__name__)


class Service:
    """A parser that is being served.

    Attributes:
        table: For the requests that bring none.
        values: The names that exist, for the requests that bring none.
        needs_table: Whether every request has to bring a table.
        answerer: What runs the meanings, if anything can.
    """

    def __init__(self, parser: Parser, table: Table | None, values: CurrentNames | None) -> None:
        self.parser, self.table, self.values = parser, table, values
        self.needs_table = not table and not self._takes(None)
        # This refuses a table, values or a key that does not apply.
        parser.parse([], [] if self.needs_table else table, values=values)
        self.answerer: Answerer | None = None
        try:
            self.answerer = Answerer(parser.executor)
        except InputError as error:
            # Calls and intents have no rows, so no database would help.
            if not isinstance(parser.preprocessor.formalism, Framed):
                logger.info("Requests for rows will be refused: %s", error)
        self.batcher = Batcher(parser)
        self._queued = 0

    @contextlib.contextmanager
    def queueing(self, count: int) -> Iterator[None]:
        """Holds places in the queue for some questions, or refuses them with 503."""
        if self._queued + count > limits.QUEUE:
            raise HTTPException(503, "the queue is full", {"Retry-After": "1"})
        self._queued += count
        try:
            yield
        finally:
            self._queued -= count

    async def table_for(self, body: TableBody | None) -> Table | None:
        """Returns a request's table or else the server's. Raises `InputError` if it is unfit."""
        table = self.table
        if body:
            try:
                table = await asyncio.to_thread(Table, body.header, body.rows, body.types, body.id)
            except InputError as error:
                raise InputError(f"table: {error}") from None
        if not self._takes(table):
            problem = "takes none" if table else "needs one, with a header and rows"
            raise InputError(f"table: this parser {problem}")
        return table

    def _takes(self, table: Table | None) -> bool:
        """Returns whether the parser's questions come with such a table, or without one."""
        try:
            self.parser.preprocessor.check_table(table)
        except InputError:
            return False
        return True
