"""Holds back SIGTERM and Ctrl-C until training has been saved."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

from semtag_jax.training import hosts


@contextlib.contextmanager
def deferred() -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether any process was told to stop, which all call together.

    On the way out the signal is raised again, for the handler that it had before. A second signal
    goes to that handler at once.
    """
    received = 0
    watched = hosts.STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.getsignal(number) for number in watched}
    earlier = {number: h for number, h in earlier.items() if h not in (signal.SIG_IGN, None)}

    def restore() -> None:
        for number, handler in earlier.items():
            signal.signal(number, handler)

    def hold(number: int, _: Any) -> None:
        nonlocal received
        received = number
        restore()

    def should_stop() -> bool:
        nonlocal received
        if agreed := hosts.largest(received):
            received = agreed
        return bool(agreed)

    for number in earlier:
        signal.signal(number, hold)
    try:
        yield should_stop
    finally:
        restore()
    if received:
        signal.raise_signal(received)
        raise KeyboardInterrupt  # The handler returned, but training is unfinished.
