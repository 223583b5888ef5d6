"""The requirements.txt of an exported parser: just the packages that it needs to predict."""

import importlib.metadata
from collections.abc import Iterable

from data_pipeline.formalisms import Sql
from semtag_jax.prediction import Parser

_ALWAYS = (
    *("cattrs", "charset-normalizer", "dateparser", "etils[epath]", "jaxtyping", "msgpack"),
    *("numpy", "platformdirs", "pyyaml", "rapidfuzz", "snowballstemmer", "text2num", "tqdm"),
)
_FOR_TOOLS = ("isoduration", "jsonschema", "referencing", "rfc3986-validator")
# Without it, snowballstemmer gives the same stems more slowly.
_FAST_STEMMER = "pystemmer~=2.2; python_version < '3.14'"
_FOR_SERVING = ("fastapi", "httptools", "uvicorn")


def text(parser: Parser) -> str:
    """Returns the file's content."""
    packages = {*_ALWAYS, *parser.predictors[0].packages}
    if parser.preprocessor.tools:
        packages.update(_FOR_TOOLS)
    if isinstance(parser.preprocessor.formalism, Sql):
        packages.add("sqlglot")
    lines = [
        "# Install these, and then semtag-jax itself with `pip install --no-deps`.",
        *_bounded(packages),
        _FAST_STEMMER,
        "",
        "# Only `semtag serve` needs these.",
        *_bounded(_FOR_SERVING),
    ]
    return "\n".join(lines) + "\n"


def _bounded(packages: Iterable[str]) -> list[str]:
    """Asks for the release that is installed here, or a later one with the same major number."""
    lines = []
    for package in sorted(packages):
        try:
            major, minor, *_ = importlib.metadata.version(package.partition("[")[0]).split(".")
            lines.append(f"{package}~={major}.{minor}")
        except importlib.metadata.PackageNotFoundError:  # The `serve` extra is optional.
            lines.append(package)
    return lines
