import signal
import socket
import subprocess
import sys

import jax
import pytest

from data_pipeline.errors import InputError
from semtag_jax.runs.folder import RunFolder
from semtag_jax.training import hosts
from tests.training import toy

# These processes are short, and would spend much of their time searching imports for garbage.
TOY = f"import gc, runpy; gc.disable(); runpy.run_module('{toy.__name__}', run_name='__main__')"
LINGERING = """import gc, sys
gc.disable()
from semtag_jax.training import hosts
with hosts.connected(sys.argv[1], 2, int(sys.argv[2])):
    pass
sys.stdin.read()"""


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


def two_processes(workdir, signal_to_second="", second_saves_every="7"):
    """Returns the exit status and the log of each."""
    coordinator = free_address()
    second = "second", "1", signal_to_second, second_saves_every
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", TOY, workdir / folder, coordinator, *arguments],
            stderr=subprocess.PIPE,
            text=True,
        )
        for folder, *arguments in (("first", "0", "", "7"), second)
    ]
    try:
        logs = [process.communicate(timeout=200)[1] for process in processes]
    finally:
        for process in processes:
            process.kill()
    return [process.returncode for process in processes], logs


def test_two_processes_match_one_through_a_loss_and_a_preemption(tmp_path):
    (first, second), logs = two_processes(tmp_path, "SIGKILL")
    assert first != 0
    assert second == -signal.SIGKILL
    assert "lost contact with another process" in logs[0]

    statuses, logs = two_processes(tmp_path, "SIGTERM")
    assert statuses == [-signal.SIGTERM] * 2
    assert all("Saved the parser after 35 updates" in log for log in logs)
    assert not (tmp_path / "second").exists()

    toy.train(tmp_path / "first", noise=0.0)  # One process finishes what two began.
    toy.train(tmp_path / "alone", noise=0.0)
    two, one = (RunFolder(tmp_path / n).read("history/parser.json") for n in ("first", "alone"))
    assert dict(two["loss"]) == pytest.approx(dict(one["loss"]), rel=1e-5)
    assert len(two["loss"]) == 2


def test_processes_that_would_wait_in_different_places_are_refused(tmp_path):
    statuses, logs = two_processes(tmp_path, second_saves_every="1000")
    assert all(statuses)
    assert "the processes differ in checkpoint.every" in logs[1]


@pytest.mark.parametrize(
    "arguments", [("127.0.0.1", 2, 0), ("127.0.0.1:9", None, 0), ("127.0.0.1:9", 2, 2)]
)
def test_a_mistaken_address_or_number_is_refused(arguments):
    with pytest.raises(InputError, match="coordinator"), hosts.connected(*arguments):
        pass


def test_a_port_that_is_taken_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(InputError, match="cannot listen"), hosts.connected(address, 2, 0):
            pass


def test_a_process_may_outlive_the_others():
    command = [sys.executable, "-c", LINGERING, free_address()]
    first, second = (subprocess.Popen([*command, n], stdin=subprocess.PIPE) for n in "01")
    try:
        for process in (second, first):
            process.communicate(timeout=200)
    finally:
        first.kill()
        second.kill()
    assert (first.returncode, second.returncode) == (0, 0)


def test_no_cluster_to_detect_gives_one_message(monkeypatch):
    def initialize(**_):
        raise ValueError("coordinator_address should be defined.")

    monkeypatch.setattr(jax.distributed, "initialize", initialize)
    with pytest.raises(InputError, match="found no cluster"), hosts.connected("auto"):
        pass
