"""CLINC150 (CC BY 3.0): each intent is a tool without arguments, with ten training requests."""

import json
import pathlib
from collections.abc import Sequence

from data_pipeline.corpora import few_shot
from data_pipeline.corpora.corpus import Pinned
from data_pipeline.example import Example, Splits
from data_pipeline.files import SourceFile
from data_pipeline.files.downloads import GITHUB
from data_pipeline.formalisms import Json
from data_pipeline.schemas import Tools

_SOURCE = SourceFile(
    "clinc/data_full.json",
    f"{GITHUB}/clinc/oos-eval/828f8093932c8fe6ca7936c3d2e52903b1c523de/data/data_full.json",
    "36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0",
)
# The file has a hundred training requests of each intent in a row.
_STRIDE = 10


def tuning_rows() -> list[Example]:
    """Returns the requests of `val`, which are on neither side."""
    return _examples(CLINC.files("question")[0], "val")


def off_topic_tuning_rows() -> list[Example]:
    """Returns the requests of `oos_val`, whose meaning is no call."""
    return _examples(CLINC.files("question")[0], "oos_val")


def off_topic_test_rows() -> list[Example]:
    """Returns the requests of `oos_test`. Nothing may be trained or tuned on them."""
    return _examples(CLINC.files("question")[0], "oos_test")


def _examples(path: pathlib.Path, part: str) -> list[Example]:
    examples = []
    for number, (utterance, intent) in enumerate(json.loads(path.read_bytes())[part], start=1):
        origin = f"{path}, {part}, item {number}"
        if intent == "oos":
            examples.append(Example(utterance, "[]", origin=origin))
        else:
            examples.append(few_shot.example(origin, utterance, intent, {}))
    return examples


def _train(paths: Sequence[pathlib.Path]) -> list[Example]:
    return _examples(paths[0], "train")[::_STRIDE]


def _read(paths: Sequence[pathlib.Path], split: str, seed: int) -> Splits:
    return {"train": _train(paths), "test": _examples(paths[0], "test")}


def _tools(paths: Sequence[pathlib.Path]) -> Tools:
    return few_shot.tools_called(_train(paths))


CLINC = Pinned(
    name="clinc",
    description="CLINC150 (Larson et al. 2019), with ten examples an intent",
    formalism=Json(),
    sources=(_SOURCE,),
    reader=_read,
    splits=("question",),
    tools=_tools,
)
