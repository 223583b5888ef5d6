"""`semtag serve`: a parser behind HTTP. It needs the `serve` extra."""

import contextlib
import ipaddress
import logging
import socket

import uvicorn

from data_pipeline import InputError
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.table import Table
from semtag_jax import heartbeat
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
    """Warms up, and then answers until SIGTERM or Ctrl-C.

    `table` and `values` are for the requests that bring none. `origin` is for the page.
    """
    with _bound(host, port) as listener:
        address, port, *_ = listener.getsockname()
        is_local = ipaddress.ip_address(address).is_loopback
        app = make_app(parser, table, values=values, origin=origin, local=is_local)
        logger.info("Warming up")
        with heartbeat.stage("warming up"):
            parser.warmup(n_best=limits.N_BEST)
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=limits.SHUTDOWN_SECONDS,
        )
        listener.listen(config.backlog)
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        logger.info("Serving on %s", url)
        if origin and origin.key:
            logger.info("For the page with your own questions, open %s/?key=%s", url, origin.key)
        # Uvicorn finishes the requests in flight, and then raises the signal again.
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _bound(host: str, port: int) -> socket.socket:
    """Binds before the warm-up, so that a port in use shows at once."""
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
