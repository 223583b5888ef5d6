"""Reads the names that a user lists in a lexicon file or keeps in a database."""

import dataclasses
import logging
import os
import re
import sqlite3
from collections.abc import Mapping, Sequence

from data_pipeline import InputError
from data_pipeline.files import cells, columns, sqlite_file
from data_pipeline.files.plain_text import read_text
from data_pipeline.files.rows import Row, values
from data_pipeline.formalisms.literals import quote

_COMMENT = re.compile(r'^[ \t]*"?//.*', re.MULTILINE)
_NOUN_PHRASE = re.compile(r":-\s*NP\s*:")
_TYPED = re.compile(r"\S+:[^\W\d]\w*|\w+\(.+\)|constant", re.IGNORECASE)
_LONGEST_VALUE = 100  # Longer texts are prose, which no question quotes whole.

# The names of some columns, by that of their table. All are case-folded.
Columns = Mapping[str, Sequence[str]]

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Entry:
    """A way to say a constant.

    Attributes:
        phrase: The words, such as "big apple".
        constant: The constant as a meaning writes it, or, if `kind` is given, its bare value.
        kind: Its type, where `constant` does not show it.
    """

    phrase: str
    constant: str
    kind: str = ""


def read_lexicon(path: str | os.PathLike[str]) -> list[Entry]:
    """Reads a table of phrases and constants, or `phrase :- NP : constant` lines."""
    delimiter, rows = cells.read(path, _COMMENT.sub("", read_text(path)), is_header=_named)
    rows = cells.from_header(rows, _named)
    # Without a header or remarks, no column is fixed, and an empty cell is only padding.
    remarked = (filled[:2] for filled in map(cells.filled, rows) if len(filled) > 2)
    positions = (_named(rows[0]) if rows else []) or next(remarked, [])

    def entry(row: Row) -> Entry:
        if len(texts := _NOUN_PHRASE.split(row.original)) == 1:
            # A further tab sets off a remark, but a further comma may be part of the constant.
            texts = row.value if delimiter == "\t" else cells.within(len(rows[0].value), row)
            texts = [texts[n] for n in positions if n < len(texts)] if positions else texts
        if len(fields := [text.strip() for text in texts if text.strip()]) != 2:
            raise InputError(
                f"{row.original[:80]!r} is not one phrase and one constant. Write "
                "'phrase<TAB>constant' or 'phrase :- NP : constant', or start a comment with '//'."
            )
        return Entry(*fields)

    entries = values([row.then(entry) for row in rows if not _named(row)])
    if not entries:
        raise InputError(f"{path} has no entries. Write one 'phrase<TAB>constant' on each line.")
    swapped = [e for e in entries if _TYPED.fullmatch(e.phrase) and not _TYPED.match(e.constant)]
    if 2 * len(swapped) > len(entries):
        raise InputError(f"{path}: the constants seem to come first. Put each after its phrase.")
    return entries


def _named(row: Row) -> list[int]:
    """Returns where the phrase and the constant are, if this row is a header."""
    return columns.find(row.value, ("phrase", "constant"), row.origin)[:2]


def read_database(path: str | os.PathLike[str], wanted: Columns | None = None) -> list[Entry]:
    """Returns the short text values of a SQLite database, each with its column's name as kind.

    They come from every column, or only from those that are `wanted`.
    """
    entries = []
    with sqlite_file.reading(path) as database:
        database.text_factory = lambda data: data.decode(errors="replace")
        for table in sqlite_file.table_names(database):
            try:
                names = database.execute("SELECT name FROM pragma_table_info(?)", [table])
                for (column,) in names.fetchall():
                    if wanted is None or column.casefold() in wanted.get(table.casefold(), ()):
                        entries += [Entry(t, t, column) for t in _texts(database, table, column)]
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname.startswith("SQLITE_IOERR"):
                    raise
                # It may need an extension that only the database's own application loads.
                logger.warning("%s: no names are read from the table %s: %s", path, table, error)
    return list(dict.fromkeys(entries))


def _texts(database: sqlite3.Connection, table: str, column: str) -> list[str]:
    name, source = quote(column, '"'), quote(table, '"')
    short_texts = (
        f"FROM {source} WHERE typeof({name}) = 'text' "
        f"AND length(trim({name})) BETWEEN 1 AND {_LONGEST_VALUE}"
    )
    try:
        rows = database.execute(f"SELECT DISTINCT {name} {short_texts}")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR_MISSING_COLLSEQ:
            raise
        rows = database.execute(f"SELECT DISTINCT {name} COLLATE BINARY {short_texts}")
        message = "A query that compares or sorts %s.%s will fail unless it names a collation: %s"
        logger.warning(message, table, column, error)
    return [value for (value,) in rows]
