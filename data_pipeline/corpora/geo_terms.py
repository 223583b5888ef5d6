"""GeoQuery in Prolog and in FunQL, with raw questions and real names. Each has one split."""

import dataclasses
import pathlib
from collections.abc import Mapping, Sequence

from data_pipeline.corpora.corpus import Pinned
from data_pipeline.corpora.splits import split_off_dev
from data_pipeline.example import Splits
from data_pipeline.execution import geoquery
from data_pipeline.files import SourceFile, fetch, read_file
from data_pipeline.files.downloads import GITHUB, TEXT2SQL, UNIMER
from data_pipeline.files.rows import SIDES
from data_pipeline.formalisms import Terms

_SUBS = f"{GITHUB}/SALT-NLP/SUBS/4f2d7917a247cae6a16799cdb779e25ceaf88763/datasets/geo/funql"
_TEMPLATE_SHA256 = {
    "train": "842da4ea2acdfcda40944a9a9e56e131c8a1471ae352ab1578cd27d70fc30466",
    "dev": "aaf4ca391be89740e25e7fe58ffe610eab181f70f1546ee30141616f3b9bf410",
    "test": "8155e41ef87867f7223562d63b97e6203afd30681a9261cbed8c93b080ee14cc",
}
_LENGTH_SHA256 = {
    "train": "fbf830cb65003890fe3cdcb8d97e87a2acbb9d73e9414682343fe6a0fd36a86b",
    "dev": "91e06f97a9f21d28819fd2fb4f27830e5790fa97991890fa768f35f8128db9ed",
    "test": "9d657cf570e6c39113933dd6d98e90f8a208509d6f6f4ffad58db84e045ad162",
}
_PROLOG_SHA256 = {
    "train": "cc1e046650e31440bf65b85fb7a08de1b88f93413d28189c5b8b39ce3ee42c41",
    "test": "9dc74afa1a64d20727ba848be8dcb727c221ad073b89c4dd3db92ff3bb94467c",
}
_PROLOG = Terms(style="", padded=True)

FACT_BASE = SourceFile(
    "geo_prolog/geography-db.txt",
    f"{TEXT2SQL}/original/geography-db.txt",
    "7ae78ca2c2d3ca933b66ebf3d0aa3bf49cdbb44534e5c013886e9eec65083d90",
)


def _read_prolog(paths: Sequence[pathlib.Path], split: str, seed: int) -> Splits:
    train, test = (read_file(path).examples for path in paths)
    return {**split_off_dev(train, seed, _PROLOG.tokenize), "test": test}


def _read_funql(paths: Sequence[pathlib.Path], split: str, seed: int) -> Splits:
    return {side: read_file(p).examples for side, p in zip(SIDES, paths, strict=True)}


def _funql_sources(suffix: str, checksums: Mapping[str, str]) -> tuple[SourceFile, ...]:
    names = {f"{side}_{suffix}.json": sha256 for side, sha256 in checksums.items()}
    return tuple(
        SourceFile(f"geo_funql/{n}", f"{_SUBS}/{n}", sha256) for n, sha256 in names.items()
    )


GEO_PROLOG = Pinned(
    name="geo_prolog",
    description="GeoQuery (Zelle and Mooney 1996) in Prolog, as tokenised by Jia and Liang 2016",
    formalism=_PROLOG,
    sources=tuple(
        SourceFile(
            f"geo_prolog/geo_prolog_{side}.tsv", f"{UNIMER}/geo/geo_prolog_{side}.tsv", sha256
        )
        for side, sha256 in _PROLOG_SHA256.items()
    ),
    reader=_read_prolog,
    splits=("question",),
    facts=FACT_BASE,
)

GEO_FUNQL = Pinned(
    name="geo_funql",
    description=(
        "GeoQuery (Zelle and Mooney 1996) in the FunQL of Kate et al. 2005, "
        "with the template split of Herzig and Berant 2021"
    ),
    formalism=Terms(style="_, )~,", quoting="always"),
    sources=_funql_sources("template", _TEMPLATE_SHA256),
    reader=_read_funql,
    splits=("query",),
    lexicon=lambda: geoquery.entries(*fetch([FACT_BASE])),
    facts=FACT_BASE,
)

GEO_LENGTH = dataclasses.replace(
    GEO_FUNQL,
    name="geo_length",
    description=GEO_FUNQL.description.replace("template", "length"),
    sources=_funql_sources("len", _LENGTH_SHA256),
    splits=("length",),
)
