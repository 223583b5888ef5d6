"""What the meanings of a config's data run on: tables, a fact base or a SQLite file."""

import pathlib

from ml_collections import ConfigDict

from data_pipeline.corpora import CORPORA, has_tables
from data_pipeline.errors import InputError
from data_pipeline.execution import geoquery
from data_pipeline.execution.sqlite import Executor, SqliteExecutor
from data_pipeline.execution.tables import TableExecutor
from data_pipeline.files import downloads, paths
from data_pipeline.formalisms import Formalism, Sql, Terms


def executor(settings: ConfigDict, formalism: Formalism) -> Executor | None:
    """Returns what runs the meanings, if anything can."""
    if has_tables(settings.corpus):
        return TableExecutor()
    if facts := fact_base(settings):
        return geoquery.GeoQueryExecutor(facts)
    path = sqlite_file(settings) if isinstance(formalism, Sql) else None
    if path and not path.is_file():
        raise InputError(f"there is no database {path}. Give its path in --config.data.database.")
    return SqliteExecutor(path) if path else None


def sqlite_file(settings: ConfigDict) -> pathlib.Path | None:
    return paths.local(settings.database) if settings.database else _of_corpus(settings, Sql)


def fact_base(settings: ConfigDict) -> pathlib.Path | None:
    return _of_corpus(settings, Terms)


def _of_corpus(settings: ConfigDict, language: type[Formalism]) -> pathlib.Path | None:
    corpus = CORPORA.get(settings.corpus)
    source = corpus.database if corpus and isinstance(corpus.formalism, language) else None
    return downloads.fetch([source])[0] if source else None
