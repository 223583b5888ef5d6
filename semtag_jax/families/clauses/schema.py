"""A database's tables, columns and keys, without its cells."""

import collections
import contextlib
import dataclasses
import functools
import itertools
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from data_pipeline import text
from data_pipeline.files import sqlite_file
from data_pipeline.formalisms.literals import quote
from data_pipeline.values import cues

_SAMPLE_SIZE = 2000
_MOST_IN_A_CLOSED_SET = 30
_LEAST_DISTINCT_LABELS = 0.7
# Templates mark their holes with these brackets.
_UNUSABLE_NAME = re.compile("^$|[⟦⟧\n]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d.*)?")
_FLAGS = (("1", "0"), ("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"))

# A table and one of its columns.
ColumnName = tuple[str, str]


@dataclasses.dataclass(frozen=True)
class SchemaColumn:
    """One column of one relation.

    Attributes:
        relation: The name of its `Relation`.
        table: The table that holds it.
        name: As the database spells it.
        kind: "key", "number", "flag", "date", "timestamp" or "text".
        nullable: Whether it may hold NULL.
        is_closed: Whether it holds a few texts that repeat, as a status does.
        flags: What a column of the kind "flag" holds for yes, and for no.
        has_zero_for_none: Whether it holds numbers, of which some are 0 and none is NULL or less.
    """

    relation: str
    table: str
    name: str
    kind: str
    nullable: bool = False
    is_closed: bool = False
    flags: tuple[Any, ...] = ()
    has_zero_for_none: bool = False

    @property
    def path(self) -> str:
        """Its name in templates, such as "origin_id:ports.city"."""
        return f"{self.relation}.{self.name}"

    @property
    def stored(self) -> str:
        """Its name whatever role its table has, such as "ports.city"."""
        return f"{self.table}.{self.name}"

    @property
    def is_dated(self) -> bool:
        return self.kind in ("date", "timestamp")


@dataclasses.dataclass(frozen=True)
class Relation:
    """A table, or a table in one role where two keys lead to it or it refers to itself.

    Attributes:
        name: The table's, or such as "origin_id:ports".
        table: The table's name.
        key: The column that is its primary key, if one is.
        label: The column that names its rows, if one does.
        role: The column that leads to it, if it has a role.
    """

    name: str
    table: str
    key: str = ""
    label: str = ""
    role: str = ""


class ForeignKey(NamedTuple):
    """Many rows of the `child` relation refer by `column` to the `target` of one `parent` row."""

    child: str
    column: str
    parent: str
    target: str


@dataclasses.dataclass(frozen=True)
class DatabaseSchema:
    """All that a query may name."""

    relations: Mapping[str, Relation]
    columns: Mapping[str, SchemaColumn]
    keys: tuple[ForeignKey, ...]

    @classmethod
    def read(
        cls,
        path: str,
        joined: Iterable[tuple[ColumnName, ColumnName]] = (),
        queried: Collection[str] = (),
    ) -> Self:
        """Reads a SQLite file. Columns that queries have `joined` are keys, declared or not.

        If it declares no key at all, then the names of its columns tell too. A view is read only
        if its name, in lower case, is among those `queried`.
        """
        relations, columns, declared, unique = {}, list[SchemaColumn](), list[ForeignKey](), set()
        with sqlite_file.reading(path) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            views = (
                v for v in sqlite_file.table_names(database, views=True) if v.lower() in queried
            )
            tables = dict.fromkeys([*sqlite_file.table_names(database), *views])
            for table in itertools.filterfalse(_UNUSABLE_NAME.search, tables):
                with contextlib.suppress(sqlite3.OperationalError):  # Queries would fail on it too.
                    relations[table], table_columns, distinct = _table(database, table)
                    columns += table_columns
                    unique |= {(table, name) for name in distinct}
                    declared += _declared_keys(database, table)
        spelled = {(c.table.lower(), c.name.lower()): (c.table, c.name) for c in columns}
        keys = _keys(
            declared or _keys_by_name(columns, relations), joined, relations, spelled, unique
        )
        referring = {(key.child, key.column) for key in keys}
        columns = [
            dataclasses.replace(column, kind="key")
            if (column.table, column.name) in referring and column.kind in ("number", "flag")
            else column
            for column in columns
        ]
        return cls(relations, {column.path: column for column in columns}, keys)._with_roles()

    def column(self, relation: str, name: str) -> SchemaColumn | None:
        """Returns a relation's column, in whichever letter case it is named."""
        return self._by_folded_name.get((relation, name.lower()))

    def table(self, name: str) -> str | None:
        """Returns the database's spelling of a table's name."""
        return next((known for known in self.relations if known.lower() == name.lower()), None)

    def has_dated_children(self, relation: str) -> bool:
        """Returns whether rows with dates refer to a relation's rows, as trips do to a ship."""
        children = {key.child for key in self.keys if key.parent == relation}
        return any(c.is_dated and c.relation in children for c in self.columns.values())

    @functools.cached_property
    def _by_folded_name(self) -> dict[tuple[str, str], SchemaColumn]:
        return {(column.relation, column.name.lower()): column for column in self.columns.values()}

    def _with_roles(self) -> Self:
        """Gives each key a relation of its own, where its two tables do not tell which it is."""
        counts = collections.Counter((key.child, key.parent) for key in self.keys)
        ambiguous = [k for k in self.keys if counts[k.child, k.parent] > 1 or k.child == k.parent]
        plain = [key for key in self.keys if key not in ambiguous]
        relations, columns, keys = dict(self.relations), dict(self.columns), list(plain)
        for key in ambiguous:
            name = f"{key.column}:{key.parent}"
            relations[name] = dataclasses.replace(relations[key.parent], name=name, role=key.column)
            for column in self.columns.values():
                if column.relation == key.parent:
                    copy = dataclasses.replace(column, relation=name)
                    columns[copy.path] = copy
            keys.append(key._replace(parent=name))
            keys += [onward._replace(child=name) for onward in plain if onward.child == key.parent]
        return type(self)(relations, columns, tuple(dict.fromkeys(keys)))


def _table(
    database: sqlite3.Connection, table: str
) -> tuple[Relation, list[SchemaColumn], list[str]]:
    """Returns a table, its columns, and those of them whose first rows all differ."""
    described = database.execute(
        'SELECT name, type, "notnull", pk FROM pragma_table_xinfo(?) WHERE hidden != 1', [table]
    ).fetchall()
    primary = [name for name, *_, place in described if place]
    key = primary[0] if len(primary) == 1 else ""
    columns, unique, varied = [], [], []
    for name, declared, is_required, _ in described:
        quoted, source = quote(name, '"'), quote(table, '"')
        rows = database.execute(
            f"SELECT {quoted} FROM {source} WHERE {quoted} IS NOT NULL LIMIT {_SAMPLE_SIZE}"
        )
        cells = [cell for (cell,) in rows]
        if _UNUSABLE_NAME.search(name) or any(isinstance(cell, bytes) for cell in cells):
            continue
        distinct, flags = set(cells), _flags(cells, declared)
        kind = "flag" if flags and name != key else _kind(name, declared, cells, name == key)
        is_closed = kind == "text" and len(distinct) <= min(_MOST_IN_A_CLOSED_SET, len(cells) - 1)
        nullable = not (is_required or name in primary)
        has_zero_for_none = (
            kind == "number"
            and min(cells, default=None) == 0
            and not database.execute(f"SELECT 1 FROM {source} WHERE {quoted} IS NULL").fetchone()
        )
        columns.append(
            SchemaColumn(table, table, name, kind, nullable, is_closed, flags, has_zero_for_none)
        )
        if len(distinct) == len(cells):
            unique.append(name)
        if kind == "text" and len(distinct) >= _LEAST_DISTINCT_LABELS * len(cells):
            varied.append(name)
    names = [name for name in varied if {"name", "title"} & set(text.name_words(name))]
    label = next(iter([*names, *(name for name in varied if name in unique)]), "")
    return Relation(table, table, key, label), columns, unique


def _kind(name: str, declared: str, cells: Sequence[object], is_primary: bool) -> str:
    is_number = all(isinstance(cell, int | float) for cell in cells)
    if not cells:
        if re.search("(?i)date|time", declared):
            return "timestamp"
        is_number = bool(re.search("(?i)int|real|floa|doub|num|dec", declared))
    if is_number:
        return "key" if is_primary or text.name_words(name)[-1:] == ["id"] else "number"
    texts = [str(cell) for cell in cells if cell != ""]
    if texts and all(map(_TIMESTAMP.fullmatch, texts)):
        return "date" if all(map(_DATE.fullmatch, texts)) else "timestamp"
    return "text"


def _flags(cells: Sequence[object], declared: str) -> tuple[object, ...]:
    """Returns the cells for yes and for no, if a column holds those two and no others."""
    spellings = {str(cell).lower(): cell for cell in cells}
    for yes, no in _FLAGS:
        if spellings.keys() == {yes, no}:
            return spellings[yes], spellings[no]
    return (1, 0) if "bool" in declared.lower() and spellings.keys() <= {"0", "1"} else ()


def _declared_keys(database: sqlite3.Connection, table: str) -> Iterator[ForeignKey]:
    """Yields the keys of one column. An empty target stands for the parent's primary key."""
    rows = database.execute(
        'SELECT "from", "table", "to" FROM pragma_foreign_key_list(?) '
        "GROUP BY id HAVING count(*) = 1 ORDER BY id DESC",
        [table],
    )
    return (ForeignKey(table, column, parent, target or "") for column, parent, target in rows)


def _keys_by_name(
    columns: Iterable[SchemaColumn], relations: Mapping[str, Relation]
) -> Iterator[ForeignKey]:
    """Yields a key for each column such as `customer_id` that is named after another table."""
    for column in columns:
        *subject, last = [*map(cues.key, text.name_words(column.name))] or [""]
        for parent in relations.values() if last == "id" else ():
            is_named = subject == list(map(cues.key, text.name_words(parent.table)))
            if is_named and parent.key and parent.table != column.table:
                yield ForeignKey(column.table, column.name, parent.table, parent.key)


def _keys(
    declared: Iterable[ForeignKey],
    joined: Iterable[tuple[ColumnName, ColumnName]],
    relations: Mapping[str, Relation],
    spelled: Mapping[ColumnName, ColumnName],
    unique: set[ColumnName],
) -> tuple[ForeignKey, ...]:
    """Returns the declared keys, and a key for each other join that has a unique side."""
    primary = {name.lower(): relation.key for name, relation in relations.items()}
    keys: dict[frozenset[ColumnName], ForeignKey] = {}
    for key in declared:
        target = key.target or primary.get(key.parent.lower(), "")
        child = spelled.get((key.child.lower(), key.column.lower()))
        if child and (parent := spelled.get((key.parent.lower(), target.lower()))):
            keys[frozenset((child, parent))] = ForeignKey(*child, *parent)
    for pair in joined:
        ends = {spelled[end] for end in pair if end in spelled}
        if len(ends) == 2 and ends & unique:
            child, parent = sorted(
                ends, key=lambda e: (relations[e[0]].key == e[1], e in unique, e)
            )
            keys.setdefault(frozenset(ends), ForeignKey(*child, *parent))
    return tuple(keys.values())
