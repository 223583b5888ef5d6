"""GeoQuery in Prolog, with raw questions and real names."""

import pathlib
from collections.abc import Sequence

from data_pipeline.corpora.corpus import Corpus
from data_pipeline.corpora.splits import split_off_dev
from data_pipeline.files.downloads import TEXT2SQL, UNIMER, Source
from data_pipeline.files.example import Example, Splits
from data_pipeline.formalisms.terms import Terms

_SHA256 = {
    "train": "cc1e046650e31440bf65b85fb7a08de1b88f93413d28189c5b8b39ce3ee42c41",
    "test": "9dc74afa1a64d20727ba848be8dcb727c221ad073b89c4dd3db92ff3bb94467c",
}
_FORMALISM = Terms(style="", padded=True)
FACT_BASE = Source(
    "geo_prolog/geography-db.txt",
    f"{TEXT2SQL}/original/geography-db.txt",
    "7ae78ca2c2d3ca933b66ebf3d0aa3bf49cdbb44534e5c013886e9eec65083d90",
)


def _read_file(path: pathlib.Path) -> list[Example]:
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return [
        Example(utterance, meaning, origin=f"{path.name}, line {number}")
        for number, (utterance, meaning) in enumerate(rows, start=1)
    ]


def _read(paths: Sequence[pathlib.Path], split: str, seed: int) -> Splits:
    del split  # The files are the one split.
    train, test = map(_read_file, paths)
    return {**split_off_dev(train, seed, _FORMALISM.tokenize), "test": test}


GEO_PROLOG = Corpus(
    name="geo_prolog",
    description="GeoQuery (Zelle and Mooney 1996) in Prolog, as tokenised by Jia and Liang 2016",
    formalism=_FORMALISM,
    sources=tuple(
        Source(f"geo_prolog/geo_prolog_{side}.tsv", f"{UNIMER}/geo/geo_prolog_{side}.tsv", sha256)
        for side, sha256 in _SHA256.items()
    ),
    read=_read,
    splits=("question",),
    preprocessed=False,
    database=FACT_BASE,
)
