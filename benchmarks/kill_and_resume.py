"""Kills a run with SIGKILL at random moments, and checks that it ends as an unbroken run does.

python benchmarks/kill_and_resume.py [--kills=20] [--seed=0] [--record=FILE]

Each trial is a new run, killed once and then finished by the same command. The moments are spread
over the time that the unbroken run took from making its folder to its end.
"""

import pathlib
import random
import signal
import subprocess
import sys
import tempfile
import time
from typing import Any

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording

# Small, but with enough updates and saves that kills land in them and not only in start-up.
SETTINGS = {
    "data.loader": "resident",
    "tagger.steps": 600,
    "tagger.eval_every": 200,
    "parser.steps": 400,
    "parser.eval_every": 200,
    "checkpoint.every": 70,
}
FLAGS = ["--config=demo:smoke", *(f"--config.{key}={value}" for key, value in SETTINGS.items())]


def start(workdir: pathlib.Path, flags: list[str]) -> subprocess.Popen[bytes]:
    """Returns the process once it has made its folder."""
    command = [sys.executable, str(ROOT / "run.py"), *flags, f"--workdir={workdir}"]
    with workdir.with_suffix(".log").open("ab") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
    while not workdir.exists() and process.poll() is None:
        time.sleep(0.005)
    return process


def finish(workdir: pathlib.Path, flags: list[str]) -> float:
    process = start(workdir, flags)
    seconds = recording.seconds(process.wait)
    if process.returncode:
        raise RuntimeError(workdir.with_suffix(".log").read_text(encoding="utf-8"))
    return seconds


def results(workdir: pathlib.Path) -> dict[str, bytes]:
    """The predictions include their scores, so any difference in the weights shows."""
    return {path.name: path.read_bytes() for path in workdir.glob("predictions/*.jsonl")}


def moment(workdir: pathlib.Path) -> str:
    """Says how far a killed run had come."""
    if (workdir / "weights/parser.msgpack").exists():
        return "evaluation"
    model = "parser" if (workdir / "weights/tagger.msgpack").exists() else "tagger"
    names = [path.name for path in workdir.glob(f"checkpoints/{model}/*")]
    last = max(map(int, filter(str.isdigit, names)), default=0)
    return f"{model}, after update {last}" + ", in a save" * (not all(map(str.isdigit, names)))


def trial(workdir: pathlib.Path, flags: list[str], delay: float) -> dict[str, Any]:
    """Kills a run `delay` seconds after it makes its folder, or sooner if it ends before that."""
    process = start(workdir, flags)
    deadline = time.monotonic() + delay
    while time.monotonic() < deadline and not (workdir / "metrics.json").exists():
        time.sleep(0.005)
    process.kill()
    killed, when = process.wait() == -signal.SIGKILL, moment(workdir)
    finish(workdir, flags)
    return {"delay_s": round(delay, 2), "killed": killed, "moment": when}


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--kills", type=int, default=20)
    arguments.add_argument("--seed", type=int, default=0)
    options = arguments.parse_args()
    generator, trials = random.Random(options.seed), []
    with tempfile.TemporaryDirectory() as scratch:
        # The first run fills the cache of compiled programs.
        _, unbroken = folders = [pathlib.Path(scratch, name) for name in ("cold", "unbroken")]
        _, seconds = (finish(folder, FLAGS) for folder in folders)
        for number in range(options.kills):
            workdir = pathlib.Path(scratch, str(number))
            found = trial(workdir, FLAGS, seconds * (number + generator.random()) / options.kills)
            trials.append({**found, "identical": results(workdir) == results(unbroken) != {}})
            print(trials[-1], flush=True)
    figures = {key: sum(found[key] for found in trials) for key in ("killed", "identical")}
    recording.finish(options, figures, {"seed": options.seed, "trials": trials})
    sys.exit(set(figures.values()) != {options.kills})


if __name__ == "__main__":
    main()
