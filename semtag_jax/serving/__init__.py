"""`semtag serve`: a parser behind HTTP. It needs the `serve` extra."""

import concurrent.futures
import contextlib
import ipaddress
import logging
import socket
import threading
from collections.abc import Iterator

import uvicorn

from data_pipeline import InputError
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.table import Table
from semtag_jax.prediction import Parser
from semtag_jax.serving import limits
from semtag_jax.serving.app import make_app
from semtag_jax.serving.page.about import ParserOrigin

logger = logging.getLogger(__name__)


def serve(
    parser: Parser,
    host: str,
    port: int,
    table: Table | None = None,
    values: CurrentNames | None = None,
    origin: ParserOrigin | None = None,
) -> None:
    """Answers until SIGTERM or Ctrl-C, and warms up meanwhile.

    `table` and `values` are for the requests that bring none. `origin` is for the page.
    """
    with _bound(host, port) as listener:
        address, port, *_ = listener.getsockname()
        is_local = ipaddress.ip_address(address).is_loopback
        app = make_app(parser, table, values=values, origin=origin, local=is_local)
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=limits.SHUTDOWN_SECONDS,
        )
        server = uvicorn.Server(config)
        listener.listen(config.backlog)
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        logger.info("Serving on %s", url)
        if origin and origin.key:
            logger.info("For the page with your own questions, open %s/?key=%s", url, origin.key)
        # Uvicorn finishes the requests in flight, and then raises the signal again.
        with _warming_up(parser, server), contextlib.suppress(KeyboardInterrupt):
            server.run([listener])


@contextlib.contextmanager
def _warming_up(parser: Parser, server: uvicorn.Server) -> Iterator[None]:
    """Compiles on a thread of its own. A request that comes sooner compiles what it needs.

    If the parser cannot search, as when its weights are another run's, this stops the server and
    raises the error.
    """
    stop = threading.Event()

    def warm_up() -> None:
        try:
            parser.warmup(n_best=limits.N_BEST, stop=stop)
        except Exception:
            server.should_exit = True
            raise
        if not stop.is_set():
            logger.info("Warmed up")

    # Leaving waits for the program in hand, since Python may crash if it exits while XLA compiles.
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        warming = thread.submit(warm_up)
        try:
            yield
        finally:
            stop.set()
    warming.result()


def _bound(host: str, port: int) -> socket.socket:
    try:
        family, *kind, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        with contextlib.ExitStack() as stack:
            listener = stack.enter_context(socket.socket(family, *kind))
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(address)
            stack.pop_all()
    except (OSError, UnicodeError) as error:
        message = f"cannot listen on {host}:{port}: {error}. Use another --host or --port."
        raise InputError(message) from error
    return listener
