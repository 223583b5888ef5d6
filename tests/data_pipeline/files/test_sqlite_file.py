import contextlib
import os
import pathlib
import shutil
import sqlite3
import tempfile

import pytest

from data_pipeline.entities import Entry, read_database
from data_pipeline.errors import DatabaseError, DatabaseLockedError
from data_pipeline.execution import SqliteExecutor
from data_pipeline.files import sqlite_file

NOBODY = 65534


@pytest.fixture
def path():
    """A database in WAL mode. Unlike `tmp_path`, its folder is one that any user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "crew.db")
        write(path, "PRAGMA journal_mode = WAL; CREATE TABLE crew AS SELECT 'Ada' AS name")
        yield path


def write(path, script):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def names(path):
    with sqlite_file.reading(path, wait=False) as connection:
        return [name for (name,) in connection.execute("SELECT name FROM crew")]


@contextlib.contextmanager
def unwritable(folder):
    """Permissions do not bind root, so root acts as another user meanwhile."""
    user = os.geteuid()
    folder.chmod(0o555)
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)
        folder.chmod(0o755)


def test_wal_mode_is_read_in_a_folder_that_cannot_be_written(path):
    with unwritable(path.parent):
        assert read_database(path) == [Entry("Ada", "Ada", "name")]
        assert SqliteExecutor(path).run("SELECT name FROM crew").rows == (("Ada",),)
    assert list(path.parent.iterdir()) == [path]


def test_changes_that_are_still_in_the_log_are_read_or_named_and_never_passed_over(path):
    copy, link = path.with_name("copy.db"), path.with_name("link.db")
    with contextlib.closing(sqlite3.connect(path)) as writer:
        writer.executescript("INSERT INTO crew VALUES ('Bo')")
        for suffix in ("", "-wal"):
            shutil.copy(f"{path}{suffix}", f"{copy}{suffix}")
        link.symlink_to(copy)
        with unwritable(path.parent):
            assert names(path) == ["Ada", "Bo"]
            for name in (copy, link):
                with pytest.raises(DatabaseError, match=r"changes pending in copy\.db-wal"):
                    names(name)


def test_rows_that_were_read_without_a_lock_are_refused_if_the_file_changed(path):
    with pytest.raises(DatabaseError, match="changed while"), contextlib.ExitStack() as stack:
        with unwritable(path.parent):
            stack.enter_context(sqlite_file.reading(path))
        write(path, "INSERT INTO crew VALUES (zeroblob(10000))")


def test_a_lock_is_named(path):
    write(path, "PRAGMA journal_mode = DELETE")
    with contextlib.closing(sqlite3.connect(path)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        with pytest.raises(DatabaseLockedError, match=r"crew\.db is locked"):
            names(path)


def test_damage_that_a_query_meets_is_the_fault_of_the_file(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\xff"))
    with pytest.raises(DatabaseError, match=r"crew\.db.*malformed"):
        names(path)


def test_the_tables_of_an_index_are_not_the_users(path):
    write(
        path,
        """CREATE VIRTUAL TABLE log USING fts5(body); CREATE VIRTUAL TABLE map USING rtree(i, a, b);
        CREATE TABLE crew_data (id INTEGER PRIMARY KEY AUTOINCREMENT); CREATE VIEW v AS SELECT 1""",
    )
    with sqlite_file.reading(path) as connection:
        assert sqlite_file.table_names(connection) == ["crew", "log", "map", "crew_data"]
        assert sqlite_file.table_names(connection, views=True)[-1] == "v"
