import contextlib
import signal
import sqlite3
import threading

import pytest

from data_pipeline.errors import DatabaseError, InputError
from data_pipeline.example import Example
from data_pipeline.execution.sqlite import SqliteExecutor
from data_pipeline.files import sqlite_file
from data_pipeline.schemas import Schema

MOONS = [("io", "jupiter", 0.1), ("O'Neill", "jupiter", 0.2), ("host", "mars", 3.0)]
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


@pytest.fixture
def executor(tmp_path):
    path = tmp_path / "moons #1?.sqlite"
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE moon (name TEXT, host TEXT, mass REAL)")
        connection.executemany("INSERT INTO moon VALUES (?, ?, ?)", MOONS)
    return SqliteExecutor(path)


def test_the_schema_lists_the_columns_of_each_table(executor):
    assert executor.schema() == {"moon": ["name", "host", "mass"]}


@pytest.mark.parametrize(
    ("prediction", "gold", "expected"),
    [
        ("SELECT name FROM moon ORDER BY mass DESC", "SELECT name FROM moon", True),
        ("SELECT name FROM moon", "select name from moon order by mass desc", False),
        ("SELECT name FROM moon", "SELECT name FROM (SELECT * FROM moon ORDER BY -mass)", True),
        ("SELECT DISTINCT host FROM moon", "SELECT host FROM moon", False),
        ("SELECT host FROM moon", "SELECT DISTINCT host FROM moon", False),
        ("SELECT 0.1 + 0.2", "SELECT 0.3", True),
        ("VALUES (0.1 + 0.2, 'a'), (0.3, 'b')", "VALUES (0.1 + 0.2, 'b'), (0.3, 'a')", True),
        ("SELECT 0.301", "SELECT 0.3", False),
        ("SELECT 3", "SELECT 3.0", True),
        ("SELECT 100000001", "SELECT 100000000", False),
        ("SELECT 1, 2", "SELECT 1", False),
        ("VALUES (NULL), ('a'), (2)", "VALUES (1), (x'00'), (NULL)", False),
        ("SELECT colour FROM moon", "SELECT name FROM moon", False),
        ("", "SELECT name FROM moon WHERE 0", False),
        ("SELECT '\0\ud800'", "SELECT 1", False),
        ("SELECT name FROM moon", "SELECT colour FROM moon", None),
    ],
)
def test_answers_are_multisets_ordered_only_if_the_gold_is(executor, prediction, gold, expected):
    assert executor.compare(prediction, Example("", gold)) is expected


@pytest.mark.parametrize(
    ("value", "rows"),
    [("O'Neill", [(0.2,)]), ("host", [(3.0,)]), ("x' OR '1", []), ('" OR "1', [])],
)
@pytest.mark.parametrize("marker", ['"name0"', "'name0'", "name0"])
def test_a_markers_value_stays_a_value(executor, marker, value, rows):
    query = f"SELECT mass FROM moon WHERE name = {marker}"
    assert executor.answer(query, [("name0", value)]) == rows


def test_the_prediction_gets_the_examples_values_too(executor):
    example = Example("", "SELECT 0.1", entities=(("name0", "io"),))
    assert executor.compare('SELECT mass FROM moon WHERE name = "name0" ;', example)


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM moon RETURNING name",
        "DROP TABLE moon",
        "SELECT 1; DELETE FROM moon",
        "WITH n AS (SELECT 1) DELETE FROM moon RETURNING name",
        "/* SELECT */ VACUUM INTO (SELECT '{folder}/copy.sqlite')",
        "CREATE TEMP TABLE t (a)",
        "PRAGMA table_info(moon)",
        "ATTACH '{folder}/other.sqlite' AS other",
        "VACUUM INTO '{folder}/copy.sqlite'",
    ],
)
def test_only_select_runs(executor, tmp_path, statement):
    before = executor.path.read_bytes()
    assert executor.answer(statement.format(folder=tmp_path)) is None
    assert list(tmp_path.glob("*.sqlite")) == [executor.path]
    assert executor.path.read_bytes() == before


def test_an_endless_query_fails(executor):
    assert SqliteExecutor(executor.path, time_limit=0).answer(ENDLESS.format("max(i)")) is None
    assert executor.answer(ENDLESS.format("i"), max_rows=10) is None


def test_a_missing_or_foreign_file_is_the_users_error(tmp_path):
    path = tmp_path / "moons.sqlite"
    with pytest.raises(InputError, match=r"moons\.sqlite"):
        SqliteExecutor(path)
    assert not path.exists()
    path.write_text("name,host\n" * 20)
    with pytest.raises(InputError, match="not a database"):
        SqliteExecutor(path)


def test_a_lock_is_waited_for_once_and_blames_no_query(executor, monkeypatch):
    waits, reading = [], sqlite_file.reading

    def watched(path, *, wait):
        waits.append(wait)
        return reading(path, wait=False)

    monkeypatch.setattr(sqlite_file, "reading", watched)
    with contextlib.closing(sqlite3.connect(executor.path)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        opened_meanwhile = SqliteExecutor(executor.path)
        with pytest.raises(DatabaseError, match=r"moons.* is locked"):
            opened_meanwhile.run("SELECT 1")
        with pytest.raises(DatabaseError, match=r"moons.* is locked"):
            opened_meanwhile.compare("SELECT 1", Example("", "SELECT 1"))
    assert [opened_meanwhile.run("SELECT 1").rows for _ in range(2)] == [((1,),)] * 2
    assert waits == [True, False, False, False, True]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ('SELECT LOWER("full name") FROM crew', [("ada vale",)]),
        ('SELECT count(*) FROM crew WHERE tags <> "full name" AND tags = "[1, 2]"', [(1,)]),
        ("SELECT value FROM crew, json_each(crew.tags)", [(1,), (2,)]),
        ("SELECT body FROM log WHERE log MATCH 'dust' ORDER BY rank", [("red dust",)]),
    ],
)
def test_a_query_is_answered_as_sqlite_answers_it(executor, query, rows):
    with contextlib.closing(sqlite3.connect(executor.path)) as connection:
        connection.executescript(
            """CREATE TABLE crew AS SELECT 'Ada Vale' AS "full name", '[1, 2]' AS tags;
            CREATE VIRTUAL TABLE log USING fts5(body); INSERT INTO log VALUES ('red dust');"""
        )
    assert executor.answer(query) == rows
    Schema(executor.schema()).check(query)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_query_and_reaches_the_caller(executor, number):
    earlier = signal.signal(number, signal.default_int_handler)
    timer = threading.Timer(0.05, signal.pthread_kill, (threading.get_ident(), number))
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            SqliteExecutor(executor.path, time_limit=60).answer(ENDLESS.format("max(i)"))
    finally:
        timer.join()
        signal.signal(number, earlier)
