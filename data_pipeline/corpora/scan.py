"""SCAN: commands and their sequences of actions. It has no dev file."""

import pathlib
from collections.abc import Sequence

from data_pipeline.corpora.corpus import Pinned
from data_pipeline.corpora.splits import split_off_dev
from data_pipeline.example import Splits
from data_pipeline.files import SourceFile, read_file
from data_pipeline.files.downloads import GITHUB
from data_pipeline.formalisms import Tokens

_SCAN = f"{GITHUB}/brendenlake/SCAN/c4b756cbc010d75c912f16c42c8f15dc6b7e6c8f"
_JUMP_SHA256 = {
    "train": "e3c78485692e028eed4205e1b8b3fd0e785ef2c12d45b5b89204dadf5b239e23",
    "test": "8147ae2651422c701162e174d9d66158daa57858a26b30317ac61797118ac7a5",
}
_LENGTH_SHA256 = {
    "train": "b034212dc7cf87ce62f3a067dd6ad49c4d5cd18d51d615d13825516bcb1ebbc2",
    "test": "0760752ed34a75116ae11dcc1ee17526b7500060da1366540730fa24894d7db3",
}
_TOKENS = Tokens()


def _source(folder: str, name: str, sha256: str) -> SourceFile:
    return SourceFile(f"scan/{name}", f"{_SCAN}/{folder}/{name}", sha256)


def _read(paths: Sequence[pathlib.Path], split: str, seed: int) -> Splits:
    train, test = (read_file(path).examples for path in paths)
    return {**split_off_dev(train, seed, _TOKENS.tokenize), "test": test}


SCAN_JUMP = Pinned(
    name="scan_jump",
    description="SCAN (Lake and Baroni 2018), where training shows `jump` only on its own",
    formalism=_TOKENS,
    sources=tuple(
        _source("add_prim_split", f"tasks_{side}_addprim_jump.txt", sha256)
        for side, sha256 in _JUMP_SHA256.items()
    ),
    reader=_read,
    splits=("question",),
)

SCAN_LENGTH = Pinned(
    name="scan_length",
    description="SCAN (Lake and Baroni 2018), where test has the longer sequences of actions",
    formalism=_TOKENS,
    sources=tuple(
        _source("length_split", f"tasks_{side}_length.txt", sha256)
        for side, sha256 in _LENGTH_SHA256.items()
    ),
    reader=_read,
    splits=("length",),
)
