"""Names the current stage whenever the log has been quiet for a few seconds.

Slow work runs inside `stage`. That alone prints nothing: the command line adds `beating`.
"""

import contextlib
import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator

QUIET_SECONDS = 4.0
_SECONDS_BETWEEN_CHECKS = 0.25

logger = logging.getLogger(__name__)


class Heartbeat:
    """The stages that are under way, each with its start, and when the user last saw output."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._stages: list[tuple[str, float]] = []
        self._last_output = clock()

    @contextlib.contextmanager
    def stage(self, doing: str) -> Iterator[None]:
        """Marks some work, such as "reading the pairs". Stages nest, and the innermost is named."""
        if not self._stages:  # The time before it was not a wait.
            self.note_output()
        self._stages.append(entry := (doing, self._clock()))
        try:
            yield
        finally:
            self._stages.remove(entry)

    def note_output(self) -> None:
        """Postpones the next line, since the user has just seen a line or a bar move."""
        self._last_output = self._clock()

    def check(self) -> None:
        """Logs a line if a stage is under way, and nothing has been shown for `QUIET_SECONDS`."""
        now, innermost = self._clock(), self._stages[-1:]
        if innermost and now - self._last_output >= QUIET_SECONDS:
            import tqdm  # Most commands end before this, and save the time to load it.

            doing, start = innermost[0]
            with tqdm.tqdm.external_write_mode(sys.stderr):  # Any bar is drawn again below it.
                logger.info("Still %s (%.0f s)", doing, now - start)
            self.note_output()

    @contextlib.contextmanager
    def beating(self) -> Iterator[None]:
        """Keeps checking, on a thread of its own."""
        stopped = threading.Event()

        def beat() -> None:
            while not stopped.wait(_SECONDS_BETWEEN_CHECKS):
                self.check()

        threading.Thread(target=beat, name="heartbeat", daemon=True).start()
        try:
            yield
        finally:
            stopped.set()


# A process has one log, and so one heartbeat.
_HEARTBEAT = Heartbeat()
stage, note_output, beating = _HEARTBEAT.stage, _HEARTBEAT.note_output, _HEARTBEAT.beating
