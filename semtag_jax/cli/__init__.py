"""The `semtag` command."""

import argparse
import contextlib
import gc
import io
import logging
import os
import pkgutil
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

from data_pipeline import InputError, escaping
from semtag_jax import heartbeat

# The module that has each command's function. Only that one is imported, so that `predict` starts
# quickly, and runs where the packages for training are not installed.
_MODULES = {
    **dict.fromkeys(("train", "sweep"), "train"),
    **dict.fromkeys(("evaluate", "report", "export", "split"), "commands"),
    "predict": "predict",
    "serve": "serve",
}
# Reading pairs and tracing make many objects that live on, and each collection walks them again.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit status: 2 for a mistake that the user can put right."""
    with _importing():
        from semtag_jax.cli import arguments

    options = arguments.parse(sys.argv[1:] if argv is None else argv)
    options.started = time.monotonic()
    _log_to_stderr(timestamps=options.command in ("train", "sweep") and not sys.stderr.isatty())
    if isinstance(sys.stdout, io.TextIOWrapper):  # Whatever the locale, results are UTF-8.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    status = _run(options)
    if status and getattr(options, "coordinator", None):
        sys.stderr.flush()
        os._exit(status)  # At exit JAX would wait for the other processes, and then abort.
    return status


def _run(options: argparse.Namespace) -> int:
    earlier = signal.signal(signal.SIGTERM, _terminate)
    try:
        with heartbeat.beating():
            return _imported(options)(options) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the exit flush fails.
        return 141
    except (InputError, OSError) as error:
        print(escaping.lines_for_terminal(f"semtag: error: {error}"), file=sys.stderr)
        return 1 if isinstance(error, ConnectionError) else 2
    except ModuleNotFoundError as error:
        remedy = "Install semtag-jax with its dependencies, and not with --no-deps"
        print(f"semtag: error: this needs the package {error.name}. {remedy}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt as interrupt:
        number = signal.SIGTERM if signal.SIGTERM in interrupt.args else signal.SIGINT
        print(f"\nsemtag: stopped by {number.name}", file=sys.stderr)
        return 128 + number
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _terminate(number: int, _: object) -> NoReturn:
    """Treats SIGTERM as Ctrl-C, so that no temporary file is left."""
    raise KeyboardInterrupt(number)


@heartbeat.stage("loading libraries")
def _imported(options: argparse.Namespace) -> Callable[[argparse.Namespace], int | None]:
    """Returns the command's function, once it and any plugins are imported."""
    with _importing():
        from semtag_jax import runtime
        from semtag_jax.config import loading

        runtime.keep_freed_memory()
        for name in options.plugin:
            loading.load_plugin(name)
        return pkgutil.resolve_name(f"{__name__}.{_MODULES[options.command]}:{options.command}")


@contextlib.contextmanager
def _importing() -> Iterator[None]:
    """What imports make lives for good, so to search it for garbage would only waste time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()


class _EscapingFormatter(logging.Formatter):
    """Messages quote users' files and questions, which must not steer the terminal."""

    def format(self, record: logging.LogRecord) -> str:
        return escaping.lines_for_terminal(super().format(record))


class _StderrHandler(logging.StreamHandler):
    """Tells the heartbeat of each line."""

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        heartbeat.note_output()


def _log_to_stderr(*, timestamps: bool) -> None:
    handler = _StderrHandler()
    layout = "%(asctime)s %(message)s" if timestamps else "%(message)s"
    handler.setFormatter(_EscapingFormatter(layout, "%Y-%m-%d %H:%M:%S"))
    for package in ("data_pipeline", "semtag_jax"):
        logger = logging.getLogger(package)
        logger.handlers = [handler]
        logger.setLevel(logging.INFO)
        logger.propagate = False
