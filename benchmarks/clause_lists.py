"""Trains `custom` on TOP's flat requests with at most two clauses, and tests it on those with more.

python benchmarks/clause_lists.py NOTATION [--side=dev] [--record=FILE]

"Wake me at 7 for the first class" is written in one of these notations:

clauses     CREATE alarm FILTER alarm_name eq class FILTER date_time eq at 7 NTH first
lower_case  create alarm where alarm_name is class where date_time is at 7 number first
json        {"name": "create_alarm", "arguments": {"alarm_name": "class", "date_time": "at 7", …}}
"""

import functools
import json
import pathlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording, top_files
from data_pipeline import DataSettings
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.formalisms.frames import Framed
from semtag_jax.runs.folder import METRICS, RunFolder

MOST_CLAUSES_IN_TRAINING = 2


def as_clauses(call: dict[str, Any], *, lower_case: bool) -> str:
    """Takes what `top_files.as_json` returns. An ordinal and an amount come after the filters."""
    verb, _, noun = call["name"].partition("_")
    head = [verb if lower_case else verb.upper(), noun]
    own_keywords = {
        "ordinal": "number" if lower_case else "NTH",
        "amount": "top" if lower_case else "TOP",
    }
    arguments = call["arguments"]
    starts = {
        role: f"where {role} is" if lower_case else f"FILTER {role} eq"
        for role in arguments
        if role not in own_keywords
    }
    starts |= {role: keyword for role, keyword in own_keywords.items() if role in arguments}
    clauses = [f"{starts[role]} {value}" for role in starts for value in _listed(arguments[role])]
    return " ".join(filter(None, [*head, *clauses]))


def _listed(filler: str | list[str]) -> list[str]:
    return filler if isinstance(filler, list) else [filler]


NOTATIONS: dict[str, Callable[[dict[str, Any]], Any]] = {
    "clauses": functools.partial(as_clauses, lower_case=False),
    "lower_case": functools.partial(as_clauses, lower_case=True),
    "json": dict,
}


def rows(top: Dataset, side: str, notation: str, *, long: bool) -> Iterator[dict[str, Any]]:
    """Yields the flat requests of a side that have many clauses, or else those that have few."""
    formalism = top.formalism
    assert isinstance(formalism, Framed)
    for example in top.splits[side]:
        tree = formalism.parse(example.meaning)
        frame = formalism.frame(tree)
        is_flat = len(list(frame.walk())) == 1
        if is_flat and long == (len(list(frame.slots())) > MOST_CLAUSES_IN_TRAINING):
            meaning = NOTATIONS[notation](top_files.as_json(formalism.data(tree)))
            yield {"utterance": example.utterance, "meaning": meaning}


def write(folder: pathlib.Path, notation: str, tested_side: str) -> dict[str, int]:
    """Writes the three files, and returns their sizes. Only the test file has long requests."""
    top = Dataset.load(DataSettings(corpus="top", loader="resident"))
    sizes = {}
    for name, side in {"train": "train", "dev": "dev", "test": tested_side}.items():
        lines = [json.dumps(row) + "\n" for row in rows(top, side, notation, long=name == "test")]
        (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
        sizes[name] = len(lines)
    return sizes


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("notation", choices=NOTATIONS)
    arguments.add_argument("--side", choices=("dev", "test"), default="test")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as workdir:
        sizes = write(pathlib.Path(data), options.notation, options.side)
        command = [sys.executable, str(ROOT / "run.py"), "--config=custom", f"--workdir={workdir}"]
        command += [f"--config.data.path={data}", "--config.data.refit=false"]
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=sys.stderr)
        seconds = round(time.perf_counter() - start, 1)
        folder = RunFolder(pathlib.Path(workdir))
        metrics = folder.read(METRICS)
        figures = {
            "side": options.side,
            "pairs": sizes,
            "formalism": folder.preprocessor()["formalism"]["name"],
            "family": folder.settings().parser.family,
            "exact_match": metrics["test"]["exact_match"],
            "seconds": seconds,
        }
    recording.finish(options, figures, {"metrics": metrics})


if __name__ == "__main__":
    main()
