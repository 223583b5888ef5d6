"""ATIS and GeoQuery in λ-calculus, stemmed and anonymised by Dong and Lapata."""

import dataclasses
import functools
import pathlib
import re
from collections.abc import Sequence

from data_pipeline.corpora import splits
from data_pipeline.corpora.corpus import Pinned
from data_pipeline.corpora.lambda_lexicons import atis_linker, geo_linker
from data_pipeline.example import Splits
from data_pipeline.files import SourceFile, read_file
from data_pipeline.files.downloads import GITHUB, UNIMER
from data_pipeline.formalisms import LambdaCalculus, tree

_DUAL = f"{GITHUB}/rhythmcao/semantic-parsing-dual/bd419acf391a9f5fe9eeedbcf7799b350138a6da/data"
_ATIS_SHA256 = {
    "train": "6765e9a5f450c0d30c6526f50eb75ad026d49dfaaa14c7bb78f573b3842b3a8a",
    "dev": "89a0c80f77f9d56a91dd27733fe141ff1478a49f4abf86804f6b6935454a4690",
    "test": "49ee64670e3b0fcea1c5e9dbc56f72e638ce82d6dea44642eacf275956e0ef67",
}
_GEO_SHA256 = {
    "lambda_train.txt": "00c38e3f4bd2017c3395a9db74807fc4b9acaf92e85e901d210a895d5d286c19",
    "lambda_test.txt": "2e81ac5bd1275598b623ad6465180304ef148405323033971af6bb5e6a2d20e6",
}
_LAMBDA = LambdaCalculus()
_NUMBERED = re.compile(r"^([a-z]+)\d$")  # This defines the split, so it never changes.


@functools.cache  # Most meanings recur.
def _template(meaning: str) -> str:
    """Returns the template that fixes the query split: `ci0` is `ci`, and conjuncts are sorted."""
    return tree.sorted_text(_LAMBDA.parse(meaning), lambda leaf: _NUMBERED.sub(r"\1", leaf.token))


def _read(paths: Sequence[pathlib.Path], split: str, seed: int) -> Splits:
    files = [
        [dataclasses.replace(e, template=_template(e.meaning)) for e in read_file(path).examples]
        for path in paths
    ]
    if split == "query":
        return splits.query_split([example for file in files for example in file], seed)
    if len(files) == 2:  # GeoQuery has no dev file.
        return splits.hold_out_dev(files[0], seed, _LAMBDA.tokenize) | {"test": files[1]}
    return dict(zip(("train", "dev", "test"), files, strict=True))


ATIS_LAMBDA = Pinned(
    name="atis_lambda",
    description="ATIS (Dahl et al. 1994) in the λ-calculus of Zettlemoyer and Collins 2007",
    formalism=_LAMBDA,
    sources=tuple(
        SourceFile(f"atis_lambda/atis_{side}.tsv", f"{_DUAL}/atis/atis_{side}.tsv", sha256)
        for side, sha256 in _ATIS_SHA256.items()
    ),
    reader=_read,
    preprocessed=True,
    linker=atis_linker,
)

GEO_LAMBDA = Pinned(
    name="geo_lambda",
    description=(
        "GeoQuery (Zelle and Mooney 1996) in the λ-calculus of Zettlemoyer and Collins 2005"
    ),
    formalism=_LAMBDA,
    sources=tuple(
        SourceFile(f"geo_lambda/geo_anonymous_{name}", f"{UNIMER}/geo/geo_anonymous_{name}", sha256)
        for name, sha256 in _GEO_SHA256.items()
    ),
    reader=_read,
    preprocessed=True,
    linker=geo_linker,
)
