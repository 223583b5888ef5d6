"""Measures all the accelerator figures: a whole run, seeds side by side, accuracy and the steps.

python benchmarks/accelerator.py [--config=atis_lambda] [--seeds=5] [--record=FILE]

Each part is a process of its own, so that it has the whole card. A sweep is run twice, and timed
the second time, when its programs are compiled already.
"""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
from typing import Any

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording

_BENCHMARKS = {"steps": "train_step.py", "em": "em_ops.py"}


def python(script: str, *arguments: str) -> str:
    command = [sys.executable, str(ROOT / script), *arguments]
    # PyTorch shares the card with JAX in the benchmarks of steps.
    environment = {**os.environ, "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    return subprocess.check_output(command, env=environment, text=True)


def sweep(spec: str, seeds: int, workdir: pathlib.Path, *flags: str) -> dict[str, Any]:
    counts = f"--seeds={seeds}", f"--together={seeds}"
    command = (
        "run.py",
        "sweep",
        f"--config={spec}",
        "--config.data.loader=resident",
        *counts,
        *flags,
    )
    cold = recording.seconds(lambda: python(*command, f"--workdir={workdir}-cold"))
    warm = recording.seconds(lambda: python(*command, f"--workdir={workdir}"))
    records = [json.loads(path.read_bytes()) for path in sorted(workdir.glob("records/*.json"))]
    matches = {r["seed"]: r["metrics"]["test"]["exact_match"] for r in records}
    return {"cold_s": cold, "warm_s": warm, "exact_match": matches}


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--config", default="atis_lambda")
    arguments.add_argument("--seeds", type=int, default=5)
    arguments.add_argument("--runs_only", action="store_true", help="skip what needs PyTorch")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        one, bfloat16, many = (pathlib.Path(scratch, name) for name in ("one", "bfloat16", "many"))
        figures: dict[str, Any] = {
            "one_seed": sweep(options.config, 1, one),
            "bfloat16": sweep(options.config, 1, bfloat16, "--config.device.precision=bfloat16"),
            "many_seeds": sweep(options.config, options.seeds, many),
        }
        figures["cost_of_many"] = figures["many_seeds"]["warm_s"] / figures["one_seed"]["warm_s"]
        run = next(one.glob("*/metrics.json")).parent
        outputs = {"predict": python("benchmarks/predict.py", f"--workdir={run}")}
    if not options.runs_only:
        outputs |= {name: python(f"benchmarks/{script}") for name, script in _BENCHMARKS.items()}
    figures |= {name: json.loads(output.splitlines()[-1]) for name, output in outputs.items()}
    recording.finish(options, figures, {})


if __name__ == "__main__":
    main()
