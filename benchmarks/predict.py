"""Times a trained run's answers to its dev questions, perhaps in turns with another checkout.

python benchmarks/predict.py --workdir=DIR [--against=CHECKOUT] [--record=FILE]
"""

import json
import pathlib
import statistics
import subprocess
import sys
from typing import Any

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording
from semtag_jax.runs.folder import RunFolder

# Runs in either checkout, and answers each line of input with a round of figures.
_WORKER = """
import json, statistics, sys, time
from semtag_jax import Parser, runtime

def seconds(questions):
    start = time.perf_counter()
    parser.parse(questions)
    return time.perf_counter() - start

runtime.keep_freed_memory()
runtime.cache_compiled_programs()
parser, questions = Parser.load(sys.argv[1]), json.loads(input())
sample = questions[:: len(questions) // 100 + 1]
for question in sample:
    parser.parse([question])
print(json.dumps([parse.meaning for parse in parser.parse(questions)]), flush=True)
for _ in sys.stdin:
    single = 1000 * statistics.median(seconds([question]) for question in sample)
    rate = len(questions) / seconds(questions)
    print(json.dumps({"one_question_ms": single, "questions_per_s": rate}), flush=True)
"""


class Checkout:
    """One version of the code, with the run loaded in a process of its own."""

    def __init__(self, root: pathlib.Path, workdir: pathlib.Path, questions: list[str]) -> None:
        self.rounds: list[dict[str, float]] = []
        self._command = [sys.executable, root / "run.py", "predict", f"--workdir={workdir}"]
        self._command.append(questions[0])
        self._worker = subprocess.Popen(
            [sys.executable, "-c", _WORKER, workdir],
            cwd=root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.meanings = self._ask(questions)
        self._predict()  # Fills the cache of compiled programs.

    def measure(self) -> None:
        self.rounds.append(self._ask(None) | {"start_to_exit_s": recording.seconds(self._predict)})

    def medians(self) -> dict[str, float]:
        return {key: statistics.median(r[key] for r in self.rounds) for key in self.rounds[0]}

    def _predict(self) -> None:
        subprocess.run(self._command, check=True, capture_output=True)  # type: ignore[arg-type]

    def _ask(self, message: object) -> Any:
        assert self._worker.stdout
        print(json.dumps(message), file=self._worker.stdin, flush=True)
        return json.loads(self._worker.stdout.readline())


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--workdir", type=pathlib.Path, required=True)
    arguments.add_argument("--against", type=pathlib.Path, help="a checkout of another commit")
    arguments.add_argument("--rounds", type=int, default=3)
    arguments.add_argument("--questions", type=int, default=1000, help="the most to ask")
    options = arguments.parse_args()
    folder = RunFolder(options.workdir)
    questions = [row["utterance"] for row in folder.read("predictions/dev.jsonl")]
    questions = questions[:: -(-len(questions) // options.questions)]
    ours, *others = (
        Checkout(root.absolute(), options.workdir.absolute(), questions)
        for root in filter(None, (ROOT, options.against))
    )
    for checkout in [ours, *others] * options.rounds:
        checkout.measure()
    figures: dict[str, Any] = ours.medians()
    details = {"config": folder.settings().name, "questions": len(questions), "rounds": ours.rounds}
    for other in others:
        figures["against"] = other.medians()
        figures["other_meanings"] = sum(map(str.__ne__, ours.meanings, other.meanings))
        commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=options.against)
        details |= {"against_commit": commit.decode()[:12], "against_rounds": other.rounds}
    recording.finish(options, figures, details)


if __name__ == "__main__":
    main()
