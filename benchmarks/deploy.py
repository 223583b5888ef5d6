"""Deploys a run's parser as the manual says, in a fresh environment, and measures what it takes.

python benchmarks/deploy.py --workdir=DIR [--record=FILE]
"""

import json
import pathlib
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording
from benchmarks.predict import held_out_questions
from semtag_jax import Parser
from semtag_jax.runs.folder import RunFolder

NOW = "2031-04-09T09:00:00"
MOST_QUESTIONS = 500
# Loads the parser, forks, and answers in the child one question at a time, as a web server does.
_WORKER = """
import json, os, re, sys
from semtag_jax import Parser
parser, questions = Parser.load("parser"), json.load(sys.stdin)
if os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
guesses = [parser.parse([question], now=sys.argv[1])[0].guess for question in questions]
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps([guesses, int(peak) * 1024]))
"""


def megabytes(folder: pathlib.Path) -> float:
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sum(path.stat().st_size for path in files) / 1e6


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--workdir", type=pathlib.Path, required=True)
    options = arguments.parse_args()
    workdir, folder = options.workdir.absolute(), RunFolder(options.workdir)
    questions = held_out_questions(folder)[:MOST_QUESTIONS]
    expected = [parse.guess for parse in Parser.load(workdir).parse(questions, now=NOW)]
    with tempfile.TemporaryDirectory() as name:
        scratch = pathlib.Path(name)

        def run(*command: object, text: str = "") -> str:
            words = list(map(str, command))
            return subprocess.check_output(words, cwd=scratch, input=text, text=True, timeout=300)

        export = "export", f"--workdir={workdir}", "--format=parser", "--output=parser"
        run(sys.executable, ROOT / "run.py", *export)
        run(sys.executable, "-m", "venv", "--without-pip", "env")
        pip = sys.executable, "-m", "pip", "--python", "env"
        run(*pip, "install", "-r", "parser/requirements.txt")
        run(*pip, "install", "--no-deps", ROOT)
        # With -I, it cannot import the checkout or anything else from outside the environment.
        answer = run("env/bin/python", "-I", "-c", _WORKER, NOW, text=json.dumps(questions))
        guesses, peak = json.loads(answer)
        figures = {
            "environment_mb": megabytes(scratch / "env"),
            "export_mb": megabytes(scratch / "parser"),
            "peak_mb": peak / 1e6,
            "other_guesses": sum(a != b for a, b in zip(guesses, expected, strict=True)),
        }
        run(*pip, "install", "-r", "parser/requirements-serve.txt")
        figures["environment_to_serve_mb"] = megabytes(scratch / "env")
        installed = json.loads(run(*pip, "list", "--format=json"))
    packages = {package["name"]: package["version"] for package in installed}
    details = {"config": folder.settings().name, "questions": len(questions), "packages": packages}
    recording.finish(options, figures, details)


if __name__ == "__main__":
    main()
