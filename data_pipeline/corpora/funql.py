"""GeoQuery in FunQL, with raw questions and real names."""

import json
import pathlib
from collections.abc import Sequence

from data_pipeline.corpora.corpus import Corpus
from data_pipeline.corpora.prolog import FACT_BASE
from data_pipeline.execution import geoquery
from data_pipeline.files.downloads import GITHUB, Source, fetch
from data_pipeline.files.example import Example, Splits
from data_pipeline.formalisms.terms import Terms

_SUBS = f"{GITHUB}/SALT-NLP/SUBS/4f2d7917a247cae6a16799cdb779e25ceaf88763/datasets/geo/funql"
_SHA256 = {
    "train": "842da4ea2acdfcda40944a9a9e56e131c8a1471ae352ab1578cd27d70fc30466",
    "dev": "aaf4ca391be89740e25e7fe58ffe610eab181f70f1546ee30141616f3b9bf410",
    "test": "8155e41ef87867f7223562d63b97e6203afd30681a9261cbed8c93b080ee14cc",
}


def _read_file(path: pathlib.Path) -> list[Example]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [
        Example(row["question"], row["program"], origin=f"{path.name}, line {number}")
        for number, row in enumerate(rows, start=1)
    ]


def _read(paths: Sequence[pathlib.Path], split: str, seed: int) -> Splits:
    del split, seed  # The files are the one split.
    return dict(zip(_SHA256, map(_read_file, paths), strict=True))


GEO_FUNQL = Corpus(
    name="geo_funql",
    description=(
        "GeoQuery (Zelle and Mooney 1996) in the FunQL of Kate et al. 2005, "
        "with the template split of Herzig and Berant 2021"
    ),
    formalism=Terms(style="_, )~,", quoting="always"),
    sources=tuple(
        Source(f"geo_funql/{side}_template.json", f"{_SUBS}/{side}_template.json", sha256)
        for side, sha256 in _SHA256.items()
    ),
    read=_read,
    splits=("query",),
    preprocessed=False,
    lexicon=lambda: geoquery.entries(*fetch([FACT_BASE])),
)
