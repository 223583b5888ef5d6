"""Writes TOP as a user's files: in brackets, as JSON calls, as Python calls, and a tenth of it.

python benchmarks/top_files.py DIR
semtag --config=custom --config.name=top_json --config.data.path=DIR/json
"""

import json
import pathlib
import sys
from collections.abc import Callable
from typing import Any

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

from data_pipeline import DataSettings
from data_pipeline.corpora.dataset import Dataset


def as_json(data: Any) -> Any:
    """Takes what `Formalism.data` returns. Names lose their prefix, and keys are sorted."""
    if not isinstance(data, dict):
        return list(map(as_json, data)) if isinstance(data, list) else data
    arguments = {_name(role): as_json(filler) for role, filler in sorted(data["arguments"].items())}
    return {"name": _name(data["name"]), "arguments": arguments}


def as_python(data: Any) -> str:
    """Takes what `as_json` returns."""
    if isinstance(data, dict):
        arguments = (f"{role}={as_python(filler)}" for role, filler in data["arguments"].items())
        return f"{data['name']}({', '.join(arguments)})"
    if isinstance(data, list):
        return f"[{', '.join(map(as_python, data))}]"
    return json.dumps(data, ensure_ascii=False)


def _name(label: str) -> str:
    return label.partition(":")[2].lower()


def main(root: pathlib.Path) -> None:
    top = Dataset.load(DataSettings(corpus="top", loader="resident"))

    def call(meaning: str) -> Any:
        return as_json(top.formalism.data(top.formalism.parse(meaning)))

    notations: dict[str, Callable[[str], Any]] = {
        "brackets": str,
        "tenth": str,
        "json": call,
        "python": lambda meaning: as_python(call(meaning)),
    }
    for name, rewrite in notations.items():
        (root / name).mkdir(parents=True, exist_ok=True)
        for side, examples in top.splits.items():
            kept = examples[::10] if name == "tenth" and side != "test" else examples
            rows = ({"utterance": e.utterance, "meaning": rewrite(e.meaning)} for e in kept)
            lines = "".join(json.dumps(row) + "\n" for row in rows)
            (root / name / f"{side}.jsonl").write_text(lines, encoding="utf-8")


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
