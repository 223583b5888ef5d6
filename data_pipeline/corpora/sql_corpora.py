"""ATIS and GeoQuery in SQL, as standardised and split by Finegan-Dollak et al. 2018."""

import json
import pathlib
from collections.abc import Sequence

from data_pipeline.corpora.corpus import Pinned
from data_pipeline.corpora.lambda_lexicons import atis_sql_entries
from data_pipeline.example import Splits
from data_pipeline.files import SourceFile, text2sql
from data_pipeline.files.downloads import TEXT2SQL
from data_pipeline.files.rows import by_side
from data_pipeline.formalisms import Sql

_SQL = Sql(style="._ _( _.")


def _read(paths: Sequence[pathlib.Path], split: str, seed: int) -> Splits:
    del seed  # The file fixes both splits.
    (path,) = paths
    return by_side(text2sql.read(json.loads(path.read_bytes()), split, path.name))


ATIS_SQL = Pinned(
    name="atis_sql",
    description="ATIS (Dahl et al. 1994) in the SQL of Finegan-Dollak et al. 2018",
    formalism=_SQL,
    sources=(
        SourceFile(
            "atis_sql/atis.json",
            f"{TEXT2SQL}/atis.json",
            "ce2d0bf341718061dc0e2ecc50d200b191121c762bb29c24b28749a2ebc9f4c7",
        ),
    ),
    reader=_read,
    preprocessed=True,
    lexicon=atis_sql_entries,
)

GEO_DATABASE = SourceFile(
    "geo_sql/geography-db.added-in-2020.sqlite",
    f"{TEXT2SQL}/geography-db.added-in-2020.sqlite",
    "98955372123cd9a8e761b00c2c67fbf221f1b8699927add538b53154c702dd3c",
)

GEO_SQL = Pinned(
    name="geo_sql",
    description="GeoQuery (Zelle and Mooney 1996) in the SQL of Finegan-Dollak et al. 2018",
    formalism=_SQL,
    sources=(
        SourceFile(
            "geo_sql/geography.json",
            f"{TEXT2SQL}/geography.json",
            "b20ad8ed357029c9efa49aa64434729f624591850f66b1137cabcc0e45273c1b",
        ),
    ),
    reader=_read,
    preprocessed=True,
    database=GEO_DATABASE,
)
