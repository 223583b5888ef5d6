"""SLURP's text (CC BY 4.0): a tool is a scenario and an action, and its arguments are words.

Training takes the first ten rows of each tool in the corpus's `devel` file.
"""

import json
import pathlib
import re
from collections.abc import Iterator, Sequence

from data_pipeline.corpora import few_shot
from data_pipeline.corpora.corpus import Pinned
from data_pipeline.example import Example, Splits
from data_pipeline.files import SourceFile, read_lines
from data_pipeline.files.downloads import GITHUB
from data_pipeline.formalisms import Json
from data_pipeline.schemas import Tools

_DATA = f"{GITHUB}/pswietojanski/slurp/8eb16545762be97ace75334109d73824217311f1/dataset/slurp"
_SHA256 = {
    "devel.jsonl": "00d346b183ecc2d160853cd3dc20e8ccd207d9e1809cf6e2c05182076bd0ecc9",
    "test.jsonl": "fe3449af69b42fda7163345482556066c35a80f7e552a6d67e212a0e2f0783cc",
}
_SLOT = re.compile(r"\[(\w+) : ([^\]]+)\]")


def tuning_rows() -> list[Example]:
    """Returns the rows of `devel` that training leaves over, which are on neither side."""
    return few_shot.first_of_each_tool(_examples(SLURP.files("question")[0]))[1]


def _examples(path: pathlib.Path) -> Iterator[Example]:
    """Yields the rows that repeat no slot."""
    for number, line in enumerate(read_lines(path), start=1):
        row = json.loads(line)
        annotated = row["sentence_annotation"]
        slots = [(slot, words.strip()) for slot, words in _SLOT.findall(annotated)]
        if len(dict(slots)) == len(slots):
            name = f"{row['scenario']}_{row['action']}"
            # In a few rows, `sentence` spells the bracketed words otherwise.
            utterance = _SLOT.sub(r"\2", annotated)
            yield few_shot.example(f"{path}, line {number}", utterance, name, dict(slots))


def _train(paths: Sequence[pathlib.Path]) -> list[Example]:
    return few_shot.first_of_each_tool(_examples(paths[0]))[0]


def _read(paths: Sequence[pathlib.Path], split: str, seed: int) -> Splits:
    return {"train": _train(paths), "test": list(_examples(paths[1]))}


def _tools(paths: Sequence[pathlib.Path]) -> Tools:
    return few_shot.tools_called(_train(paths))


SLURP = Pinned(
    name="slurp",
    description="The text of SLURP (Bastianelli et al. 2020), with ten examples a tool",
    formalism=Json(),
    sources=tuple(
        SourceFile(f"slurp/{name}", f"{_DATA}/{name}", sha256) for name, sha256 in _SHA256.items()
    ),
    reader=_read,
    splits=("question",),
    tools=_tools,
)
