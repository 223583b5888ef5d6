"""What one request may ask, and the refusals that need no look at its JSON."""

import ipaddress
import urllib.parse

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BODY_BYTES = 2**20
QUESTIONS = 256
QUESTION_CHARACTERS = 10_000
N_BEST = 5
NAMES = 20_000  # In the `values` of one request, each of which takes time to index.
QUEUE = 1024  # Questions that have been accepted and not yet answered.
# For the requests in flight at SIGTERM. A supervisor usually allows 30, and the search or query
# that is under way when these have passed needs the rest.
SHUTDOWN_SECONDS = 20


def guarded(app: ASGIApp, *, local: bool) -> ASGIApp:
    """Refuses a body that is too large before reading it all, and if `local`, a foreign Host."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        request, size = Request(scope), 0
        too_large = f"the body is over {BODY_BYTES} bytes"

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > BODY_BYTES:
                raise HTTPException(413, too_large)
            return message

        # Or a web page could read the rows, by pointing a name of its own at 127.0.0.1.
        if local and not _is_loopback(request.headers.get("host", "localhost")):
            refusal = JSONResponse({"detail": "address this server as localhost"}, 421)
        elif int(request.headers.get("content-length", 0)) > BODY_BYTES:
            refusal = JSONResponse({"detail": too_large}, 413)
        else:
            return await app(scope, counted, send)
        return await refusal(scope, receive, send)

    return guard


def _is_loopback(host: str) -> bool:
    try:
        name = urllib.parse.urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
