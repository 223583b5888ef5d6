"""What the meanings of some data run on, and the names that are known besides its pairs."""

import hashlib
import pathlib

from data_pipeline import DataSettings, InputError, corpora, linking
from data_pipeline.execution import Executor, SqliteExecutor, TableExecutor, geoquery
from data_pipeline.files import downloads, paths
from data_pipeline.files.example import Splits, tables_of
from data_pipeline.formalisms import Formalism, Sql, TableSql


def key(formalism: Formalism) -> str:
    """Returns the key that names the file on which a formalism's meanings run."""
    return "data.database" if isinstance(formalism, Sql) else "data.facts"


def executor(settings: DataSettings, formalism: Formalism) -> Executor | None:
    """Returns what runs the meanings, if anything can."""
    if isinstance(formalism, TableSql):
        return TableExecutor()
    if isinstance(formalism, Sql):
        return SqliteExecutor(path) if (path := _file(settings, "database")) else None
    return geoquery.GeoQueryExecutor(path) if (path := _file(settings, "facts")) else None


def entries(settings: DataSettings) -> list[linking.Entry]:
    """Returns the names in the lexicons, the database and the fact base."""
    found = linking.read_lexicon(settings.lexicon) if settings.lexicon else []
    corpus = corpora.find(settings.corpus)
    if settings.corpus_lexicon:
        found += corpus.lexicon()
    if path := _file(settings, "database"):
        found += linking.read_database(path)
    # A corpus with a lexicon has its names there, for `data.corpus_lexicon` to give or withhold.
    if (settings.facts or corpus.lexicon is list) and (path := _file(settings, "facts")):
        found += geoquery.entries(path)
    return found


def digest(settings: DataSettings, splits: Splits) -> str | None:
    """Changes when the database, the fact base or a table does. Returns None if there is none."""
    if path := _file(settings, "database") or _file(settings, "facts"):
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    tables = dict.fromkeys(table for pairs in splits.values() for table in tables_of(pairs) or ())
    return hashlib.sha256(ascii([t.rows for t in tables]).encode()).hexdigest() if tables else None


def _file(settings: DataSettings, key: str) -> pathlib.Path | None:
    """Returns the file that a key names, or else the corpus's own."""
    if not (name := getattr(settings, key)):
        source = getattr(corpora.find(settings.corpus), key)
        return source and downloads.fetch([source])[0]
    if not (path := paths.local(name)).is_file():
        raise InputError(
            f"there is no file {path}. Give its path in --config.data.{key}, "
            "or to `predict` and `serve` in --database."
        )
    return path
