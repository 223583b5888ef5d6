"""The `semtag` command."""

import gc
import importlib
import io
import logging
import os
import sys
import time
from collections.abc import Sequence
from types import ModuleType

from data_pipeline.errors import InputError
from semtag_jax.cli import arguments


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit status: 2 for a mistake that the user can put right."""
    options = arguments.parse(sys.argv[1:] if argv is None else argv)
    options.started = time.monotonic()
    _log_to_stderr()
    if isinstance(sys.stdout, io.TextIOWrapper):  # Whatever the locale, results are UTF-8.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _import_commands().run(options)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the exit flush fails.
        return 141
    except (InputError, OSError) as error:
        print(f"semtag: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nsemtag: interrupted", file=sys.stderr)
        return 130


def _import_commands() -> ModuleType:
    """Imports JAX and the rest, which `--help` can do without."""
    # What imports make lives for good, so searching it for garbage only delays the first answer.
    gc.disable()
    try:
        return importlib.import_module("semtag_jax.cli.commands")
    finally:
        gc.freeze()
        gc.enable()


def _log_to_stderr() -> None:
    for package in ("data_pipeline", "semtag_jax"):
        logger = logging.getLogger(package)
        logger.handlers = [logging.StreamHandler()]
        logger.setLevel(logging.INFO)
        logger.propagate = False
