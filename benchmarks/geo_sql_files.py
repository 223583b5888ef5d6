"""Writes GeoQuery SQL's query split as a user's files, with real names in place of its markers.

    python benchmarks/geo_sql_files.py DIR

`train.jsonl`, `dev.jsonl` and `test.jsonl` are the three sides. `few.jsonl` has 130 training pairs.
"""

import json
import pathlib
import random
import re
import shutil
import sys

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

from data_pipeline import DataSettings, corpora
from data_pipeline.example import Example
from data_pipeline.files import downloads

_FEW = 130


def _line(example: Example) -> str:
    names = dict(example.entities)
    question, sql = (
        re.sub(r"\w+", lambda word: names.get(word[0], word[0]), marked)
        for marked in (example.utterance, example.meaning)
    )
    return json.dumps({"question": question, "sql": sql}) + "\n"


def main(folder: pathlib.Path) -> None:
    corpus = corpora.find("geo_sql")
    sides = dict(corpus.read(DataSettings(corpus="geo_sql", split="query")).splits)
    sides["few"] = random.Random(0).sample(sides["train"], _FEW)
    folder.mkdir(parents=True, exist_ok=True)
    for side, examples in sides.items():
        (folder / f"{side}.jsonl").write_text("".join(map(_line, examples)), encoding="utf-8")
    assert corpus.database
    shutil.copyfile(downloads.fetch([corpus.database])[0], folder / "geography.sqlite")


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
