"""Several processes that train one model. With one process, all of this does nothing.

Every process runs the whole experiment and feeds its own share of each batch. Only the first has
the run folder. It tells the others where to resume, so they need no shared file system.
"""

import contextlib
import json
import logging
import signal
import socket
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils
from jaxtyping import PyTree

from data_pipeline import InputError
from data_pipeline.files import paths

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)

# Processes that finish wait for each other first, so only one that failed waits this out.
_SHUTDOWN_SECONDS = 3
_FAILED = np.int32(2**30)

logger = logging.getLogger(__name__)


class _Elsewhere(InputError):
    """Another process has raised an `InputError`."""


@contextlib.contextmanager
def connected(
    coordinator: str | None, processes: int | None = None, process_id: int | None = None
) -> Iterator[None]:
    """Joins the other processes, if there is a coordinator. Nothing may have used JAX yet.

    Args:
        coordinator: The first process's HOST:PORT, which is the only address that it listens on.
            "auto" lets JAX find out all three arguments, as it can on a TPU pod or under Slurm.
        processes: How many there are.
        process_id: This one's number, from 0.
    """
    if not coordinator:
        yield
        return
    # No Python handler could run while JAX waits for the others, and there is nothing to save yet.
    earlier = {number: signal.signal(number, signal.SIG_DFL) for number in STOP_SIGNALS}
    try:
        _connect(coordinator, processes, process_id)
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    try:
        wait()  # The first exchange times out unless the processes are nearly in step.
        yield
        wait()
        jax.distributed.shutdown()  # Now, in step. At exit, one process may be far behind.
    except InputError as error:
        if not isinstance(error, _Elsewhere):
            multihost_utils.process_allgather(_FAILED)  # The others meet this in `largest`.
        raise
    except (jax.errors.JaxRuntimeError, ValueError) as error:
        if "gloo" not in str(error).lower() and "nccl" not in str(error).lower():
            raise
        raise ConnectionError(
            "lost contact with another process. Start them all again, with the same commands, "
            f"to go on from the last checkpoint. ({str(error).splitlines()[0]})"
        ) from error


def _connect(coordinator: str, processes: int | None, process_id: int | None) -> None:
    # JAX's own service would swallow SIGTERM, which the training loop handles.
    jax.config.update("jax_enable_preemption_service", False)
    if coordinator == "auto":
        try:
            jax.distributed.initialize(num_processes=processes, process_id=process_id)
        except ValueError as error:
            raise InputError(
                "--coordinator=auto found no cluster. Leave it out on one machine, or "
                "give --coordinator=HOST:PORT, --processes and --process_id."
            ) from error
        return
    host, _, port = coordinator.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise InputError(f"the coordinator must be HOST:PORT or auto, not {coordinator!r}")
    if processes is None or process_id not in range(processes):
        raise InputError("a coordinator needs --processes=N, and a --process_id from 0 to N - 1")
    if process_id == 0:
        _check_free(host, int(port))
    logger.info("Waiting for %d processes at %s", processes, coordinator)
    jax.distributed.initialize(
        coordinator,
        processes,
        process_id,
        cluster_detection_method="deactivate",
        coordinator_bind_address=coordinator,
        shutdown_timeout_seconds=_SHUTDOWN_SECONDS,
    )


def _check_free(host: str, port: int) -> None:
    """Refuses an address that cannot be listened on, since JAX would crash on it."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host.strip("[]"), port), family=family).close()
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from error


def is_first() -> bool:
    return jax.process_index() == 0


@contextlib.contextmanager
def workdir(path: paths.Name) -> Iterator[paths.Name]:
    """Yields `path` in the first process, and a scratch folder in the others."""
    with contextlib.nullcontext(path) if is_first() else tempfile.TemporaryDirectory() as chosen:
        yield chosen


def arrays_of_first(tree: PyTree) -> PyTree:
    """Returns the first process's arrays. Each process passes arrays of the same shapes."""
    wait()
    return tree if jax.process_count() == 1 else multihost_utils.broadcast_one_to_all(tree)


def json_of_first(value: Any) -> Any:
    """Returns the first process's value, by way of JSON."""
    if jax.process_count() == 1:
        return value
    text = np.frombuffer(json.dumps(value).encode(), np.uint8)
    length = int(arrays_of_first(np.int32(len(text))))
    text = arrays_of_first(np.resize(text, length))
    return json.loads(text.astype(np.uint8).tobytes())


def check_same(settings: Mapping[str, Any]) -> None:
    """Refuses to train with other settings than the first process has."""
    local = json.loads(json.dumps(settings))
    first = json_of_first(local)
    different = [key for key in local if local[key] != first.get(key)]
    if largest(len(different)):
        what = ", ".join(different) or "a setting or the data"
        raise InputError(f"the processes differ in {what}. Give each the same config and files.")


def largest(number: int) -> int:
    """Returns the largest of the numbers that the processes pass."""
    if jax.process_count() == 1:
        return number
    if (maximum := multihost_utils.process_allgather(np.int32(number)).max()) == _FAILED:
        raise _Elsewhere("another process has stopped at an error. See its log.")
    return int(maximum)


def wait() -> None:
    """Returns once every process has come here, and raises `InputError` if one has failed."""
    largest(0)
