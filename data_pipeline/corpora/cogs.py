"""COGS: sentences and their conjunctions. Each pair's category is the case that it tests."""

import pathlib
from collections.abc import Sequence

from data_pipeline.corpora.corpus import Pinned
from data_pipeline.example import Splits
from data_pipeline.files import SourceFile, read_file
from data_pipeline.files.downloads import GITHUB
from data_pipeline.formalisms import Conjunctions

_DATA = f"{GITHUB}/najoungkim/COGS/165a7b669eade971fa47bf568a2e51925360fed8/data"
_SHA256 = {
    "train": "220b3804b562c0156ee986eff1bdd15c27e52142549362a64f57baf86e304c78",
    "dev": "ab66388a309c7ac1ad210c781a6a0ce12281a9ef24619a12422a752cef61bc21",
    "test": "68f8e51e9f6d9cd22d64efe68dd21d7ea5ba327e9a2359481030161aea757035",
    "gen": "d013d9eee0bafc153f8decc85f42814ac97260f84964d980e1e2b84577b82361",
}


def _read(paths: Sequence[pathlib.Path], split: str, seed: int) -> Splits:
    files = (read_file(path, columns=("1", "2", "3")).examples for path in paths)
    return dict(zip(("train", "dev", "test", "test_gen"), files, strict=True))


COGS = Pinned(
    name="cogs",
    description="COGS (Kim and Linzen 2020)",
    formalism=Conjunctions(),
    sources=tuple(
        SourceFile(f"cogs/{name}.tsv", f"{_DATA}/{name}.tsv", sha256)
        for name, sha256 in _SHA256.items()
    ),
    reader=_read,
    splits=("question",),
)
