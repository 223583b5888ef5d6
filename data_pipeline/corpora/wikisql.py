"""WikiSQL: questions over Wikipedia tables, with no table shared between the sides."""

import dataclasses
import functools
import pathlib
from collections.abc import Sequence

from data_pipeline.corpora.corpus import Pinned
from data_pipeline.example import Splits
from data_pipeline.files import json_records, wikisql
from data_pipeline.files.downloads import GITHUB, Archive
from data_pipeline.files.plain_text import read_text
from data_pipeline.files.rows import SIDES, values
from data_pipeline.formalisms import TableSql

_ARCHIVE = Archive(
    "wikisql/data.tar.bz2",
    f"{GITHUB}/salesforce/WikiSQL/7857cfd8aefcc9823245c370f9e39ecd55745ea6/data.tar.bz2",
    "755c728ab188e364575705c8641f3fafd86fb089cb8b08e8c03f01832aae0881",
    members=tuple(f"data/{side}{kind}.jsonl" for side in SIDES for kind in ("", ".tables")),
)


def _read(paths: Sequence[pathlib.Path], split: str, seed: int, *, at_least: int) -> Splits:
    """Returns the questions that have `at_least` so many conditions."""
    del split, seed  # The files are the one split.
    splits: Splits = {side: [] for side in SIDES}
    for side, questions, tables in zip(SIDES, paths[::2], paths[1::2], strict=True):
        example = wikisql.reader(tables)
        # One row at a time: the garbage collector would search all that are kept, again and again.
        for row in json_records.decode_lines(questions, read_text(questions)):
            (pair,) = values([row.then(example)])
            if len(row.value["sql"]["conds"]) >= at_least:
                splits[side].append(pair)
    return splits


WIKISQL_FULL = Pinned(
    name="wikisql_full",
    description="WikiSQL (Zhong et al. 2017)",
    formalism=TableSql(),
    sources=(_ARCHIVE,),
    reader=functools.partial(_read, at_least=0),
    splits=("question",),
)

WIKISQL = dataclasses.replace(
    WIKISQL_FULL,
    name="wikisql",
    description="The questions of WikiSQL (Zhong et al. 2017) with more than one condition",
    reader=functools.partial(_read, at_least=2),
)
