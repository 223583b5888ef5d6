import contextlib
import socket
import threading

import pytest

from semtag_jax import Parser


@pytest.fixture(scope="module")
def parser(version_1_run):
    return Parser.load(version_1_run)


@pytest.fixture
def served():
    """Serves an application on loopback, and returns its address."""
    import uvicorn

    with contextlib.ExitStack() as stack:

        def start(app):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
            thread = threading.Thread(target=server.run, args=[[listener]])
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return address

        yield start
