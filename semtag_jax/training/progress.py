"""Shows how training is going: as a bar on a terminal, and as plain lines in a log."""

import logging
import sys
import time
from collections.abc import Mapping
from typing import Self

import tqdm

from semtag_jax import heartbeat

# A line of progress says more than the heartbeat would, so it comes first.
_SECONDS_BETWEEN_LINES = heartbeat.QUIET_SECONDS - 1

logger = logging.getLogger(__name__)


class Progress:
    """The progress of one model through `steps`."""

    def __init__(self, name: str, steps: range) -> None:
        self._name, self._total = name, steps.stop
        self._last_line = time.monotonic(), steps.start
        self._bar = tqdm.tqdm(
            desc=name,
            initial=steps.start,
            total=steps.stop,
            unit="update",
            smoothing=0.3,
            disable=not sys.stderr.isatty(),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def show(self, step: int, values: Mapping[str, float]) -> None:
        parts = [f"{name} {value:.3f}" for name, value in values.items()]
        now, (then, before) = time.monotonic(), self._last_line
        if not self._bar.disable:
            self._bar.set_postfix_str(", ".join(parts), refresh=False)
            self._bar.update(step - self._bar.n)
            heartbeat.note_output()
        elif now - then >= _SECONDS_BETWEEN_LINES or step == self._total:
            parts.append(f"{1000 * (now - then) / (step - before):.1f} ms/update")
            logger.info("%s %d/%d: %s", self._name, step, self._total, ", ".join(parts))
            self._last_line = now, step
