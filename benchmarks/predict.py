"""Times a run's answers to its held-out questions on one core, in turns with any rivals.

python benchmarks/predict.py --workdir=DIR [--crf] [--against CHECKOUT DIR] [--record=FILE]

Each round has new questions, so that no cache holds their answers. A run with a frozen encoder is
also compared with that encoder alone. `--crf` needs the `benchmark` extra.
"""

import json
import os
import pathlib
import statistics
import subprocess
import sys
from typing import Any

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording
from semtag_jax.runs.folder import FROZEN_COPY, RunFolder

# Each of these defines `parse`, given the run folder in `workdir`.
_PARSER = """
from semtag_jax import Parser
parse = Parser.load(workdir).parse
"""
_CRF = """
import pathlib, tempfile
from benchmarks.crf_recipe import Recipe
from data_pipeline import DataSettings
from data_pipeline.corpora.dataset import Dataset
from semtag_jax.runs.folder import RunFolder
settings = DataSettings(corpus=RunFolder(workdir).settings().data.corpus, loader="resident")
folder = tempfile.TemporaryDirectory()
parse = Recipe(Dataset.load(settings).splits["train"], pathlib.Path(folder.name)).parse
"""
_ENCODER = """
from semtag_jax.encoders.sentences import SentenceEncoder
from semtag_jax.runs.folder import RunFolder
encoder = SentenceEncoder.load(RunFolder(workdir).final())
def parse(questions):
    for question in questions:
        embeddings = encoder.embedded([encoder.tokenizer.encode(question).ids])
        encoder.session.run(None, {"embeddings": embeddings})
"""
# Answers each line of questions with a round of figures.
_WORKER = """
import json, re, statistics, sys, time
workdir = sys.argv[1]
{setup}
def seconds(questions):
    start = time.perf_counter()
    parse(questions)
    return time.perf_counter() - start

for line in sys.stdin:
    singles, batch = json.loads(line)
    figures = dict(
        one_question_ms=1000 * statistics.median(seconds([question]) for question in singles),
        questions_per_s=len(batch) / seconds(batch),
        peak_mb=int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024e-6,
    )
    print(json.dumps(figures), flush=True)
"""


class Contestant:
    """One way to answer, loaded in a process of its own."""

    def __init__(self, setup: str, checkout: pathlib.Path, workdir: pathlib.Path) -> None:
        self.rounds: list[dict[str, float]] = []
        self._has_command = setup == _PARSER
        self._command = [sys.executable, "run.py", "predict", f"--workdir={workdir.absolute()}"]
        self._checkout = checkout
        self._worker = subprocess.Popen(
            [sys.executable, "-c", _WORKER.format(setup=setup), workdir.absolute()],
            cwd=checkout,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def measure(self, singles: list[str], batch: list[str]) -> None:
        assert self._worker.stdout
        print(json.dumps([singles, batch]), file=self._worker.stdin, flush=True)
        figures = json.loads(self._worker.stdout.readline())
        if self._has_command:
            figures["start_to_exit_s"] = recording.seconds(lambda: self._predict(singles[0]))
        self.rounds.append(figures)

    def medians(self) -> dict[str, float]:
        """Leaves out the first round, which compiles and fills the caches."""
        return {key: statistics.median(r[key] for r in self.rounds[1:]) for key in self.rounds[0]}

    def _predict(self, question: str) -> None:
        command = [*self._command, question]
        subprocess.run(command, cwd=self._checkout, check=True, capture_output=True)


def held_out_questions(folder: RunFolder) -> list[str]:
    names = (f"predictions/{side}.jsonl" for side in folder.read("metrics.json"))
    return list(dict.fromkeys(row["utterance"] for name in names for row in folder.read(name)))


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--workdir", type=pathlib.Path, required=True)
    arguments.add_argument("--crf", action="store_true", help="also time the CRF recipe")
    other = "a checkout of another commit, and a run that it opens"
    arguments.add_argument("--against", type=pathlib.Path, nargs=2, help=other)
    arguments.add_argument("--rounds", type=int, default=5)
    options = arguments.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    folder = RunFolder(options.workdir)
    contestants = {"ours": Contestant(_PARSER, ROOT, options.workdir)}
    details: dict[str, Any] = {"config": folder.settings().name}
    if options.crf:
        contestants["crf"] = Contestant(_CRF, ROOT, options.workdir)
    if folder.final().has(FROZEN_COPY[0]):
        contestants["encoder"] = Contestant(_ENCODER, ROOT, options.workdir)
    if options.against:
        contestants["against"] = Contestant(_PARSER, *options.against)
        commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=options.against[0])
        details["against_commit"] = commit.decode()[:12]

    questions, count = held_out_questions(folder), options.rounds + 1
    for share in (questions[start::count][:1200] for start in range(count)):
        cut = len(share) // 6
        for contestant in contestants.values():
            contestant.measure(share[:cut], share[cut:])
    details |= {"singles": cut, "batch": len(share) - cut}
    details["rounds"] = {name: contestant.rounds for name, contestant in contestants.items()}
    recording.finish(options, {name: c.medians() for name, c in contestants.items()}, details)


if __name__ == "__main__":
    main()
