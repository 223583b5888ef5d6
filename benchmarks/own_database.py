"""Trains `custom` on the freight database's 120 pairs, and scores its 60 held-back questions.

    python benchmarks/own_database.py --record=results/own_database.json

Each seed is a new process with an empty compilation cache. A question is right if its rows are, or
if it has no query and is declined. Last, the parser opens a database with a million more rows.
"""

import collections
import contextlib
import csv
import os
import pathlib
import resource
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from typing import Any

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording
from benchmarks.freight import database
from data_pipeline.example import Example
from semtag_jax import Parser

FREIGHT = ROOT / "benchmarks/freight"
_MORE_ROWS = 1_000_000


def train(folder: pathlib.Path, seed: int) -> pathlib.Path:
    """Runs the command that a user would, and returns its run folder."""
    keys = {
        "data.path": FREIGHT / "pairs.tsv",
        "data.database": folder / "freight.sqlite",
        "data.now": database.TODAY,
        "seed": seed,
    }
    workdir = folder / f"run-{seed}"
    command = [sys.executable, str(ROOT / "run.py"), "--config=custom", f"--workdir={workdir}"]
    command += [f"--config.{key}={value}" for key, value in keys.items()]
    environment = os.environ | {"SEMTAG_CACHE": str(folder / f"cache-{seed}")}
    subprocess.run(command, env=environment, check=True, stdout=sys.stderr)
    return workdir


def score(parser: Parser, questions: Sequence[dict[str, str]], now: str) -> dict[str, Any]:
    """Returns the shares that are right, wrong and declined, the times, and what was not right."""
    outcomes, milliseconds, others = collections.Counter[str](), [], []
    for row in questions:
        start = time.thread_time()
        (parse,) = parser.parse([row["question"]], now=now)
        milliseconds.append(1000 * (time.thread_time() - start))
        if not parse.valid:
            outcome = "declined" if row["sql"] else "right"
        else:
            gold = Example(row["question"], row["sql"])
            is_right = gold.meaning and parser.executor.compare(parse.meaning, gold)
            outcome = "right" if is_right else "wrong"
        outcomes[outcome] += 1
        if outcome != "right":
            others.append({outcome: row["question"], "guess": parse.guess, "error": parse.error})
    shares = {name: outcomes[name] / len(questions) for name in ("right", "wrong", "declined")}
    times = {"median_ms": statistics.median(milliseconds), "slowest_ms": max(milliseconds)}
    return shares | times | {"not_right": others}


def open_a_large_database(workdir: pathlib.Path, small: pathlib.Path) -> dict[str, float]:
    """Adds a million shippers with distinct names, and returns what opening them adds in cost."""
    large = shutil.copy(small, small.with_name("large.sqlite"))
    rows = ((f"Trading House {number}", number) for number in range(_MORE_ROWS))
    with contextlib.closing(sqlite3.connect(large)) as connection, connection:
        connection.executemany(
            "INSERT INTO shippers VALUES (NULL, ?, 'retail', ?, 1, '2030-01-01')", rows
        )
    # Linux's own figure, since `ru_maxrss` starts from that of the parent process.
    program = (
        "import sys, time, semtag_jax\n"
        "parser = semtag_jax.Parser.load(sys.argv[1], database=sys.argv[2])\n"
        "peak = open('/proc/self/status').read().partition('VmHWM:')[2].split()[0]\n"
        "print(time.process_time(), int(peak) / 1024)"
    )
    before, after = (
        subprocess.check_output([sys.executable, "-c", program, workdir, path], cwd=ROOT).split()
        for path in (small, large)
    )
    seconds, megabytes = (float(b) - float(a) for a, b in zip(before, after, strict=True))
    return {"more_cpu_seconds": seconds, "more_megabytes": megabytes}


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--seeds", type=int, default=3)
    options = arguments.parse_args()
    with (FREIGHT / "questions.tsv").open(encoding="utf-8", newline="") as file:
        questions = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    with tempfile.TemporaryDirectory() as name:
        folder, seeds = pathlib.Path(name), []
        database.write(folder / "freight.sqlite")
        for seed in range(options.seeds):
            start, cpu_start = time.perf_counter(), _cpu_seconds_of_children()
            workdir = train(folder, seed)
            times = {
                "training_seconds": time.perf_counter() - start,
                "training_cpu_seconds": _cpu_seconds_of_children() - cpu_start,
            }
            scores = score(Parser.load(workdir), questions, str(database.TODAY))
            seeds.append({"seed": seed, **times, **scores})
        large = open_a_large_database(workdir, folder / "freight.sqlite")
    names = [name for name in seeds[0] if name not in ("seed", "not_right")]
    means = {name: statistics.mean(seed[name] for seed in seeds) for name in names}
    recording.finish(options, means | {"million_rows": large}, {"seeds": seeds})


if __name__ == "__main__":
    main()
