"""Reads the names that a user lists in a lexicon file or keeps in a database."""

import contextlib
import dataclasses
import os
import pathlib
import re
import sqlite3

from data_pipeline import InputError
from data_pipeline.files import cells, columns
from data_pipeline.files.plain_text import read_text
from data_pipeline.files.rows import Row, values

_COMMENT = re.compile(r'^[ \t]*"?//.*', re.MULTILINE)
_NOUN_PHRASE = re.compile(r":-\s*NP\s*:")
_TYPED = re.compile(r"\S+:[^\W\d]\w*|\w+\(.+\)|constant", re.IGNORECASE)
_LONGEST_VALUE = 100  # Longer texts are prose, which no question quotes whole.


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
    remarked = (found[:2] for found in map(cells.filled, rows) if len(found) > 2)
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


def read_database(path: str | os.PathLike[str]) -> list[Entry]:
    """Returns the short text values of a SQLite database, each with its column's name as kind."""
    address = f"{pathlib.Path(path).absolute().as_uri()}?mode=ro"
    try:
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            columns = database.execute(
                "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c "
                "WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*'"
            ).fetchall()
            entries = [
                Entry(value, value, column)
                for table, column in columns
                for value in _texts(database, table, column)
            ]
    except sqlite3.Error as error:
        raise InputError(f"{path}: {error}. Give the path of a SQLite database.") from None
    return list(dict.fromkeys(entries))


def _texts(database: sqlite3.Connection, table: str, column: str) -> list[str]:
    table, column = ('"' + name.replace('"', '""') + '"' for name in (table, column))
    rows = database.execute(
        f"SELECT DISTINCT {column} FROM {table} "
        f"WHERE typeof({column}) = 'text' AND length(trim({column})) BETWEEN 1 AND ?",
        (_LONGEST_VALUE,),
    )
    return [value for (value,) in rows]
