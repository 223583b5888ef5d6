"""What the meanings of some data run on, and the names that are known besides its pairs."""

import collections
import hashlib
import logging
import pathlib
import re
from collections.abc import Iterable

from data_pipeline import DataSettings, InputError, corpora, entities
from data_pipeline.batches import Preprocessor
from data_pipeline.entities.lexicon import Columns
from data_pipeline.example import Example, Splits, tables_of
from data_pipeline.execution import Executor, SqliteExecutor, TableExecutor, geoquery
from data_pipeline.files import downloads, paths
from data_pipeline.formalisms import Formalism, Role, Sql, TableSql, tree
from data_pipeline.formalisms.sql.keywords import KEYWORDS

_WORD = re.compile(r"\w")

logger = logging.getLogger(__name__)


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


def filtered_columns(train: Iterable[Example], formalism: Formalism) -> Columns | None:
    """Returns the columns that training queries compare with a value, or None if they are no SQL.

    Only those hold names that a question can be about. A column counts for each table that its
    query names.
    """
    if not isinstance(formalism, Sql):
        return None
    columns: dict[str, set[str]] = collections.defaultdict(set)
    for query in map(formalism.parse, dict.fromkeys(pair.meaning for pair in train)):
        compared = {_name(leaf.implies) for leaf in tree.entities(query) if leaf.implies}
        for leaf in tree.leaves(query):
            if leaf.role is Role.SYNTAX and leaf.token not in KEYWORDS and _WORD.search(leaf.token):
                columns[_name(leaf.token)] |= compared
    return {table: sorted(columns[table]) for table in sorted(columns) if columns[table]}


def _name(identifier: str) -> str:
    return identifier.strip('"`[]').casefold()


def entries(settings: DataSettings, columns: Columns | None = None) -> list[entities.Entry]:
    """Returns the names in the lexicons, the fact base, and the database or some of its columns."""
    names = entities.read_lexicon(settings.lexicon) if settings.lexicon else []
    corpus = corpora.find(settings.corpus)
    if settings.corpus_lexicon:
        names += corpus.lexicon()
    if path := _file(settings, "database"):
        names += entities.read_database(path, columns)
    # A corpus with a lexicon has its names there, for `data.corpus_lexicon` to give or withhold.
    if (settings.facts or corpus.lexicon is list) and (path := _file(settings, "facts")):
        names += geoquery.entries(path)
    return names


def with_current_names(preprocessor: Preprocessor, settings: DataSettings) -> Preprocessor:
    """Adds the names that the user's database or fact base has now."""
    linker = preprocessor.utterances.linker
    if not (linker and (settings.database or settings.facts)):
        return preprocessor
    try:
        if settings.database:
            path = _existing(settings.database, "database")
            names = entities.read_database(path, preprocessor.name_columns)
        else:
            names = geoquery.entries(_existing(settings.facts, "facts"))
    except InputError as error:
        logger.warning("Only the names that the parser holds are known, since %s", error)
        return preprocessor
    return preprocessor.with_linker(linker.with_entries(names))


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
    return _existing(name, key)


def _existing(name: str, key: str) -> pathlib.Path:
    if not (path := paths.local(name)).is_file():
        raise InputError(
            f"there is no file {path}. Give its path in --config.data.{key}, "
            "or to `predict` and `serve` in --database."
        )
    return path
