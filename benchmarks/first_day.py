"""Trains `custom` as a new user does, with an empty compilation cache, and scores new requests.

python benchmarks/first_day.py benchmarks/assistants/car [--record=FILE]

The folder has tools.json, values.json, train.jsonl and test.jsonl. A test row's meaning is `[]`
where declining is right.
"""

import collections
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time
from typing import Any

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording
from semtag_jax import Parser


def train(folder: pathlib.Path, scratch: pathlib.Path, seed: int) -> float:
    """Returns the seconds from the command's start to its exit."""
    flags = {"data.path": folder / "train.jsonl", "data.tools": folder / "tools.json", "seed": seed}
    command = [sys.executable, ROOT / "run.py", "--config=custom", f"--workdir={scratch / 'run'}"]
    command += [f"--config.{key}={value}" for key, value in flags.items()]
    environment = os.environ | {"SEMTAG_CACHE": str(scratch / "cache")}
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def calls(meaning: Any) -> list[Any]:
    """Returns the calls of a meaning or of a declined parse, in their order."""
    return meaning if isinstance(meaning, list) else [meaning] if meaning else []


def score(folder: pathlib.Path, parser: Parser) -> dict[str, Any]:
    lines = (folder / "test.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    parses = parser.parse(
        [row["utterance"] for row in rows],
        now=[row["now"] for row in rows],
        values=json.loads((folder / "values.json").read_bytes()),
    )
    outcomes, by_category = collections.Counter[str](), collections.defaultdict(list)
    for row, parse in zip(rows, parses, strict=True):
        is_right = calls(parse.data) == calls(row["meaning"])
        outcomes["right" if is_right else "wrong" if parse.data else "declined"] += 1
        by_category[row["category"]].append(is_right)
    shares = {name: outcomes[name] / len(rows) for name in ("right", "wrong", "declined")}
    categories = {name: f"{sum(hits)}/{len(hits)}" for name, hits in by_category.items()}
    return {"requests": len(rows), **shares, "categories": categories}


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("folder", type=pathlib.Path)
    arguments.add_argument("--seeds", type=int, default=3)
    options = arguments.parse_args()
    runs = []
    for seed in range(options.seeds):
        with tempfile.TemporaryDirectory() as scratch:
            seconds = train(options.folder, pathlib.Path(scratch), seed)
            scores = score(options.folder, Parser.load(pathlib.Path(scratch, "run")))
        runs.append({"seed": seed, "seconds": round(seconds, 1), **scores})
    recording.finish(options, {"runs": runs}, {})


if __name__ == "__main__":
    main()
