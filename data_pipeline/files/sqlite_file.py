"""Opens a user's SQLite file for reading, or says why it cannot be read."""

import contextlib
import pathlib
import sqlite3
from collections.abc import Iterator

from data_pipeline.errors import DatabaseError, DatabaseLockedError
from data_pipeline.files import paths

LOCK_WAIT_SECONDS = 5.0

_LOCKS = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
_REFUSED_WRITES = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
_FAULTS_OF_THE_FILE = (*_LOCKS, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_NOTADB)
# Full-text search and R*Tree keep the index of a table `t` in tables such as `t_data`.
_INDEX_SUFFIXES = (
    *("config", "content", "data", "docsize", "idx", "segdir", "segments", "stat"),
    *("node", "parent", "rowid"),
)


@contextlib.contextmanager
def reading(name: paths.Name, *, wait: bool = True) -> Iterator[sqlite3.Connection]:
    """Yields a connection that cannot write, and that sees one state of the database.

    Use what was read only after the block has ended, since its end may find the rows unsound.

    Args:
        name: The file.
        wait: Whether to give a writer `LOCK_WAIT_SECONDS` to release its lock.

    Raises:
        DatabaseError: If the file is at fault. A faulty query raises `sqlite3.Error` as usual.
    """
    path = paths.local(name).resolve()  # SQLite keeps its logs beside the target of a link.
    with contextlib.ExitStack() as stack:
        try:
            connection = stack.enter_context(_connected(path, wait))
        except sqlite3.Error as error:
            raise _explained(error, name) from None
        except OSError as error:
            raise DatabaseError(
                f"cannot open {name} as a SQLite database: {error.strerror}. Check the path."
            ) from None
        try:
            yield connection
        except sqlite3.Error as error:
            if _code(error) in _FAULTS_OF_THE_FILE:
                raise _explained(error, name) from None
            raise


def table_names(connection: sqlite3.Connection, *, views: bool = False) -> list[str]:
    """Returns the user's own tables, without those that SQLite keeps for itself."""
    rows = connection.execute(
        "SELECT name, type, sql LIKE 'CREATE VIRTUAL %' FROM sqlite_master "
        "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    ).fetchall()
    virtual = [name for name, _, is_virtual in rows if is_virtual]
    indexes = {f"{name}_{suffix}" for name in virtual for suffix in _INDEX_SUFFIXES}
    return [name for name, kind, _ in rows if name not in indexes and (views or kind == "table")]


@contextlib.contextmanager
def _connected(path: pathlib.Path, wait: bool) -> Iterator[sqlite3.Connection]:
    """A reader in WAL mode makes files beside the database, and does without them if it cannot.

    It then reads the file as `immutable`, which ignores logs and locks. That is sound only if
    no log holds a change, and if nobody writes to the file before the reading ends.
    """
    version, is_immutable = _version(path), False
    try:
        connection = _begin(path, "mode=ro", LOCK_WAIT_SECONDS if wait else 0)
    except sqlite3.Error as error:
        if _code(error) not in _REFUSED_WRITES:
            raise
        _check_logs_are_empty(path)
        connection, is_immutable = _begin(path, "mode=ro&immutable=1", 0), True
    try:
        yield connection
    finally:
        connection.close()
        if is_immutable and (not path.exists() or _version(path) != version):
            raise DatabaseError(f"the database {path} changed while it was read. Try again.")


def _begin(path: pathlib.Path, options: str, timeout: float) -> sqlite3.Connection:
    address = f"{path.as_uri()}?{options}"
    connection = sqlite3.connect(address, timeout, uri=True, check_same_thread=False)
    try:
        # The first read takes the lock, and the transaction keeps it, so no later query waits.
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
    except BaseException:
        connection.close()
        raise
    return connection


def _version(path: pathlib.Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _check_logs_are_empty(path: pathlib.Path) -> None:
    for log in (path.with_name(f"{path.name}-{suffix}") for suffix in ("wal", "journal")):
        if log.exists() and log.stat().st_size:
            raise DatabaseError(
                f"the database {path} has changes pending in {log.name}, and SQLite must write "
                "in that folder to settle them. Open it once with a program that may write "
                "there, or do so with a copy of both files."
            )


def _explained(error: sqlite3.Error, name: paths.Name) -> DatabaseError:
    if _code(error) in _LOCKS:
        return DatabaseLockedError(
            f"the database {name} is locked. Try again when the program that writes to it is done."
        )
    remedy = {
        sqlite3.SQLITE_NOTADB: "Give the path of a SQLite file that is not encrypted.",
        sqlite3.SQLITE_CANTOPEN: "Check that it is a file, and that you may read it.",
    }.get(_code(error), "Check the file, or copy it again.")
    return DatabaseError(f"cannot read {name} as a SQLite database: {error}. {remedy}")


def _code(error: sqlite3.Error) -> int:
    """Returns SQLite's primary result code, or 0 if the error is Python's own."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
