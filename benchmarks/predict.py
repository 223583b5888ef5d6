"""Times a trained run's first answer from the command line, and its questions per second.

python benchmarks/predict.py --workdir=DIR [--record=FILE]
"""

import pathlib
import statistics
import subprocess
import sys

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording
from semtag_jax import Parser, runtime
from semtag_jax.run_folder import RunFolder


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--workdir", type=pathlib.Path, required=True)
    options = arguments.parse_args()
    questions = [r["utterance"] for r in RunFolder(options.workdir).read("predictions/dev.jsonl")]

    command = [sys.executable, str(ROOT / "run.py"), "predict", f"--workdir={options.workdir}"]

    def first_answer() -> object:
        return subprocess.run([*command, questions[0]], check=True, capture_output=True)

    first_answer()  # Fills the cache of compiled programs.
    first = statistics.median(recording.seconds(first_answer) for _ in range(5))

    runtime.keep_freed_memory()
    runtime.cache_compiled_programs()
    parser = Parser.load(options.workdir)
    parser.parse(questions)
    parser.parse(questions[:1])
    batched = recording.seconds(lambda: parser.parse(questions))
    single = recording.seconds(lambda: [parser.parse([question]) for question in questions])
    figures = {
        "first_answer_s": first,
        "questions_per_s": len(questions) / batched,
        "questions_per_s_one_at_a_time": len(questions) / single,
    }
    recording.finish(
        options, figures, {"config": parser.settings.name, "questions": len(questions)}
    )


if __name__ == "__main__":
    main()
