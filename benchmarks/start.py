"""Times the demo's first answer and ATIS λ's first update, from process start with an empty cache.

    python benchmarks/start.py --workdir=DIR [--against=CHECKOUT] [--record=FILE]

Both checkouts serve the same run, which the other one trains if DIR does not hold it yet.
"""

import contextlib
import http.client
import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording
from semtag_jax.runs.folder import RECORD, RunFolder

QUESTION = "show me flights from Oslo to Lima"
SECONDS_BETWEEN_LOOKS = 0.02


@contextlib.contextmanager
def semtag(root: pathlib.Path, *arguments: str) -> Iterator[tuple[subprocess.Popen, pathlib.Path]]:
    """Starts a checkout's command with an empty cache, and yields its process and its log."""
    with tempfile.TemporaryDirectory() as folder:
        log = pathlib.Path(folder, "log")
        environment = os.environ | {"SEMTAG_CACHE": folder, "PYTHONPATH": str(root)}
        environment.pop("JAX_COMPILATION_CACHE_DIR", None)
        command = [sys.executable, str(root / "run.py"), *arguments]
        with (
            log.open("w") as output,
            subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process,
        ):
            try:
                yield process, log
            finally:
                process.kill()


def pause(process: subprocess.Popen, log: pathlib.Path) -> None:
    """Waits a moment for a process that should still be running."""
    if process.poll() is not None:
        sys.exit(log.read_text())
    time.sleep(SECONDS_BETWEEN_LOOKS)


def train_demo(root: pathlib.Path, run: pathlib.Path) -> None:
    with semtag(root, "--config=demo", f"--workdir={run}") as (process, log):
        if process.wait():
            sys.exit(log.read_text())


def first_answer(root: pathlib.Path, run: pathlib.Path) -> dict[str, float]:
    """Returns when the server's port opens, and when it has answered a question asked then."""
    start = time.perf_counter()
    with semtag(root, "serve", f"--workdir={run}", "--port=0") as (process, log):
        while not (serving := re.search(r"Serving on .*:(\d+)\n", log.read_text())):
            pause(process, log)
        opened = time.perf_counter()
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", int(serving[1]))) as client:
            body = json.dumps({"questions": [QUESTION]})
            client.request("POST", "/parse", body, {"Content-Type": "application/json"})
            (parse,) = json.load(client.getresponse())["parses"]
        if not parse["meaning"]:
            sys.exit(f"The server gave no meaning: {parse['error']}")
        return {"open_port_s": opened - start, "first_answer_s": time.perf_counter() - start}


def first_update(root: pathlib.Path) -> dict[str, float]:
    """Returns when the tagger begins to save its first update."""
    with tempfile.TemporaryDirectory() as folder:
        flags = "--config=atis_lambda", "--config.checkpoint.every=1", f"--workdir={folder}"
        start = time.perf_counter()
        with semtag(root, *flags) as (process, log):
            while not any(pathlib.Path(folder).glob("checkpoints/tagger/1*")):
                pause(process, log)
            return {"first_update_s": time.perf_counter() - start}


def commit(root: pathlib.Path) -> str:
    command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=12"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--workdir", type=pathlib.Path, required=True, help="for the demo's run")
    arguments.add_argument("--against", type=pathlib.Path, help="a checkout of another commit")
    options = arguments.parse_args()
    run = options.workdir / "demo"
    if not RunFolder(run).has(RECORD):
        train_demo(options.against or ROOT, run)
    roots = {"ours": ROOT} | ({"against": options.against} if options.against else {})
    times = {name: first_answer(root, run) | first_update(root) for name, root in roots.items()}
    figures = {name: times[name] | {"commit": commit(root)} for name, root in roots.items()}
    if options.against:
        figures["share"] = {
            key: ours / times["against"][key] for key, ours in times["ours"].items()
        }
    recording.finish(options, figures, {})


if __name__ == "__main__":
    main()
