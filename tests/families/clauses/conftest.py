"""A made-up club of ferries. Most tests use the weights' priors, and so need no training."""

import contextlib
import datetime
import sqlite3
import types

import pytest

from data_pipeline import text
from data_pipeline.batches import Instance
from data_pipeline.entities import Situation
from data_pipeline.execution import SqliteExecutor
from data_pipeline.formalisms import Sql
from semtag_jax.families.clauses import decoding, learning, priors

NOW = datetime.datetime(2031, 5, 14)
DATABASE = """
CREATE TABLE harbours (id INTEGER PRIMARY KEY, name TEXT NOT NULL, island TEXT NOT NULL);
CREATE TABLE ferries (id INTEGER PRIMARY KEY, name TEXT NOT NULL, colour TEXT NOT NULL,
    seats INTEGER NOT NULL, electric BOOLEAN NOT NULL, "group" TEXT NOT NULL);
CREATE TABLE trips (id INTEGER PRIMARY KEY, ferry_id INTEGER NOT NULL REFERENCES ferries,
    origin_id INTEGER NOT NULL REFERENCES harbours,
    destination_id INTEGER NOT NULL REFERENCES harbours,
    sailed TEXT NOT NULL, minutes INTEGER NOT NULL, fare INTEGER NOT NULL, rating INTEGER);
INSERT INTO harbours VALUES (1, 'Skarvik', 'Nord'), (2, 'Lunde', 'Nord'), (3, 'Tolmar', 'Sund');
INSERT INTO ferries VALUES (1, 'Grey Puffin', 'red', 80, 1, 'alpha'),
    (2, 'Otter''s Pride', 'blue', 120, 0, 'alpha'),
    (3, 'Morning Razorbill', 'red', 45, 0, 'beta'), (4, 'Evening Skua', 'green', 200, 1, 'beta');
INSERT INTO trips VALUES (1, 1, 1, 2, '2031-03-02', 40, 12, 4),
    (2, 1, 2, 1, '2031-04-11', 45, 14, NULL),
    (3, 2, 1, 3, '2031-04-30', 130, 30, 5), (4, 3, 3, 2, '2031-05-12', 95, 22, 2);
"""
FERRY = "FROM trips AS t JOIN ferries AS f ON f.id = t.ferry_id"
FROM_HARBOUR = "FROM trips AS t JOIN harbours AS o ON o.id = t.origin_id"
TO_HARBOUR = "FROM trips AS t JOIN harbours AS d ON d.id = t.destination_id"
PAIRS = {
    "How many trips are there?": "SELECT COUNT(*) FROM trips",
    "list the red ferries": "SELECT name FROM ferries WHERE colour = 'red'",
    "ferries that are not blue": "SELECT name FROM ferries WHERE colour <> 'blue'",
    "ferries with more than 100 seats": "SELECT name FROM ferries WHERE seats > 100",
    "Which ferry has the most seats?": "SELECT name FROM ferries ORDER BY seats DESC LIMIT 1",
    "the 2 ferries with the fewest seats": "SELECT name FROM ferries ORDER BY seats LIMIT 2",
    "What is the colour of Grey Puffin?": "SELECT colour FROM ferries WHERE name = 'Grey Puffin'",
    "What are our takings?": "SELECT SUM(fare) FROM trips",
    "takings per colour": f"SELECT f.colour, SUM(t.fare) {FERRY} GROUP BY f.colour",
    "number of trips per ferry": f"SELECT f.name, COUNT(*) {FERRY} GROUP BY f.name",
    "average fare": "SELECT ROUND(AVG(fare), 1) FROM trips",
    "takings in March 2031": (
        "SELECT SUM(fare) FROM trips WHERE sailed >= '2031-03-01' AND sailed < '2031-04-01'"
    ),
    "How many trips go from Lunde?": f"SELECT COUNT(*) {FROM_HARBOUR} WHERE o.name = 'Lunde'",
    "takings from Skarvik": f"SELECT SUM(t.fare) {FROM_HARBOUR} WHERE o.name = 'Skarvik'",
    "How many trips go to Lunde?": f"SELECT COUNT(*) {TO_HARBOUR} WHERE d.name = 'Lunde'",
    "takings to Skarvik": f"SELECT SUM(t.fare) {TO_HARBOUR} WHERE d.name = 'Skarvik'",
    "ferries with more seats than average": (
        "SELECT name FROM ferries WHERE seats > (SELECT AVG(seats) FROM ferries)"
    ),
    "the rank of each ferry": "SELECT name, RANK() OVER (ORDER BY seats) FROM ferries",
}


@pytest.fixture(scope="session")
def ferries(tmp_path_factory):
    """The database's path, the pairs, and when they were asked."""
    path = tmp_path_factory.mktemp("ferries") / "ferries.sqlite"
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(DATABASE)
    return types.SimpleNamespace(path=path, pairs=PAIRS, now=NOW)


@pytest.fixture(scope="session")
def untrained(ferries, tmp_path_factory):
    """Learns from some pairs without gradients, and returns what answers a question.

    Every answer in SQLite's dialect is run, so each test also shows that its query runs.
    `changes` is SQL that is applied to a copy of the database first.
    """

    def learn(pairs, changes="", dialect="sqlite"):
        path = ferries.path
        if changes:
            path = tmp_path_factory.mktemp("changed") / "ferries.sqlite"
            with contextlib.closing(sqlite3.connect(path)) as database:
                database.executescript(DATABASE + changes)
        formalism = Sql(dialect).fit(list(pairs.values()))
        listed = [learning.SqlPair(text.pieces(q), NOW, sql) for q, sql in pairs.items()]
        derived = learning.derive(listed, formalism, str(path))
        interpreter, _ = learning.with_words(derived.interpreter, derived.pairs)
        params = priors.weights(interpreter.knowledge.contexts, interpreter.knowledge.features)

        def answer(question):
            asked = Instance((), (), copies=tuple(text.pieces(question)), situation=Situation(NOW))
            (best,) = decoding.candidates(interpreter, params, asked, 1)
            sql = formalism.write(best.tokens)
            if dialect == "sqlite":
                SqliteExecutor(path).run(sql)
            return types.SimpleNamespace(sql=sql, objections=" ".join(best.objections))

        return answer

    return learn


@pytest.fixture(scope="session")
def answer(untrained):
    return untrained(PAIRS)


@pytest.fixture(scope="session")
def with_crew(untrained):
    """Answers from a database that also has sailors, with their dates of birth."""
    crew = """
    ALTER TABLE ferries ADD launch_date TEXT DEFAULT '2031-01-05';
    ALTER TABLE trips ADD stops INTEGER DEFAULT 0;
    UPDATE trips SET stops = 2 WHERE id = 1;
    UPDATE trips SET stops = 3 WHERE id = 2;
    CREATE TABLE sailors (id INTEGER PRIMARY KEY, ferry_id INTEGER NOT NULL REFERENCES ferries,
        name TEXT NOT NULL, job TEXT NOT NULL, birth_date TEXT NOT NULL, wage INTEGER NOT NULL);
    INSERT INTO sailors VALUES (1, 1, 'Una O''Dowd', 'Chief Stoker', '1990-02-01', 30),
        (2, 1, 'Max', 'Second Stoker', '2008-07-09', 20), (3, 2, 'Ivo William', 'Cook',
        '2001-03-04', 25), (4, 2, 'Bea Tarn', 'Cook', '1999-03-04', 25),
        (5, 3, 'Per Moss', 'Cook', '1985-03-04', 27);
    CREATE TABLE fines (id INTEGER PRIMARY KEY, sailor_id INTEGER NOT NULL REFERENCES sailors);
    """
    return untrained(PAIRS, crew)
