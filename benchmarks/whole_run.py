"""Times the default ATIS λ run with an empty cache, here and then in another checkout.

python benchmarks/whole_run.py --workdir=DIR [--against=CHECKOUT] [--record=FILE]
"""

import os
import pathlib
import subprocess
import sys
import tempfile
from typing import Any

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording
from semtag_jax.runs.folder import RECORD, RunFolder


def run(root: pathlib.Path, workdir: pathlib.Path) -> dict[str, Any]:
    command = [sys.executable, root / "run.py", "--config=atis_lambda", f"--workdir={workdir}"]
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"SEMTAG_CACHE": cache}
        seconds = recording.seconds(
            lambda: subprocess.run([*map(str, command), "--overwrite"], env=environment, check=True)
        )
    record = RunFolder(workdir).read(RECORD)
    accuracy = record["metrics"]["test"]["exact_match"]
    return {"commit": record["commit"], "seconds": seconds, "exact_match": accuracy}


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--workdir", type=pathlib.Path, required=True, help="for the runs")
    arguments.add_argument("--against", type=pathlib.Path, help="a checkout of another commit")
    options = arguments.parse_args()
    roots = {"ours": ROOT, "against": options.against}
    figures = {name: run(root, options.workdir / name) for name, root in roots.items() if root}
    recording.finish(options, figures, {})


if __name__ == "__main__":
    main()
