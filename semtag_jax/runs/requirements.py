"""The requirements.txt of an exported parser: just the packages that it needs to predict."""

import importlib.metadata
from collections.abc import Iterable

from data_pipeline import corpora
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


def files(parser: Parser) -> dict[str, str]:
    """Returns the content of requirements.txt, and of the file that adds what `serve` needs."""
    packages = {*_ALWAYS, *parser.predictors[0].packages}
    if parser.preprocessor.tools:
        packages.update(_FOR_TOOLS)
    if isinstance(parser.preprocessor.formalism, Sql):
        packages.add("sqlglot")
    corpus = corpora.find(parser.settings.data.corpus)
    if corpus.database or corpus.facts:
        packages.add("pooch")  # It downloads them.
    advice = "# Install these, and then semtag-jax itself with `pip install --no-deps`."
    lines = {
        "requirements.txt": [advice, *_bounded(packages), _FAST_STEMMER],
        "requirements-serve.txt": ["-r requirements.txt", *_bounded(_FOR_SERVING)],
    }
    return {name: "\n".join(lines[name]) + "\n" for name in lines}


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
