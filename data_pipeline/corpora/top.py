"""Assistant requests as labelled brackets, in two languages. The category is the domain."""

import dataclasses
import functools
import pathlib
from collections.abc import Sequence

from data_pipeline.corpora.corpus import Pinned
from data_pipeline.example import Splits
from data_pipeline.files import SourceFile, read_file
from data_pipeline.files.downloads import GITHUB
from data_pipeline.files.rows import SIDES
from data_pipeline.formalisms import LabelledBrackets

_DATA = (
    f"{GITHUB}/google-research-datasets/Hinglish-TOP-Dataset/"
    "fdd3998a6573130659bfa1ce4b1ebe698df2bf3a/Dataset/Human%20Annotated%20Data"
)
_SHA256 = {
    "train": "8bcf9a01e467a97195631f1ec9983af27ef9a752b6d8f8537764e81814102360",
    "validation": "c713c7fb367713c3a5ed65b727d3d6329dd944f1032e786b06bcaedcf3cdc332",
    "test": "9f7bd4f80b15956143b4188a113981735264944ac825d6231b60cc2444533791",
}


def _read(language: str, paths: Sequence[pathlib.Path], split: str, seed: int) -> Splits:
    columns = (f"{language}_query", f"{language}_parse", "domain")
    files = (read_file(path, columns=columns).examples for path in paths)
    return dict(zip(SIDES, files, strict=True))


TOP = Pinned(
    name="top",
    description="TOPv2 (Chen et al. 2020), the requests that Agarwal et al. 2022 chose",
    formalism=LabelledBrackets(),
    sources=tuple(
        SourceFile(f"top/{name}.tsv", f"{_DATA}/{name}.tsv", sha256)
        for name, sha256 in _SHA256.items()
    ),
    reader=functools.partial(_read, "en"),
    splits=("question",),
)

TOP_HINGLISH = dataclasses.replace(
    TOP,
    name="top_hinglish",
    description="TOPv2 (Chen et al. 2020) in the Hindi-English of Agarwal et al. 2022",
    reader=functools.partial(_read, "cs"),
)
