import contextlib
import sqlite3

import pytest

from data_pipeline.entities import Entry, read_database, read_lexicon
from data_pipeline.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_both_line_formats_are_read(tmp_path, encoding):
    path = tmp_path / "names.txt"
    text = "Phrase\tConstant\r\n// ports\r\nmalmö\tmalmo:po\t\r\n\r\nthe rock  :- NP :  gib:po "
    path.write_bytes(text.encode(encoding))
    assert read_lexicon(path) == [Entry("malmö", "malmo:po"), Entry("the rock", "gib:po")]


@pytest.mark.parametrize("line", ["oban", "oban,oban:po", "a\t\t", ":- NP : oban:po"])
def test_a_malformed_line_is_named(tmp_path, line):
    path = tmp_path / "names.txt"
    path.write_text(f"hull\thull:po\n{line}\n")
    with pytest.raises(InputError, match=r"names\.txt, line 2: .*phrase<TAB>constant"):
        read_lexicon(path)


def test_a_spreadsheets_quotes_are_removed_but_a_constants_own_are_kept(tmp_path):
    (tmp_path / "names.txt").write_text('"the rock"\t"gib:po"\nthe toon\t"Newcastle"')
    assert read_lexicon(tmp_path / "names.txt") == [
        Entry("the rock", "gib:po"),
        Entry("the toon", '"Newcastle"'),
    ]


@pytest.mark.parametrize(
    "text",
    [
        '"Washington, DC"\twas:ci\noban\t\toban:po',
        '"Washington, DC",was:ci\n// a port, and small\noban,oban:po',
        '"Washington, DC"\twas:ci\noban\toban:po\ta port',
        "Names;;\nPhrase;Constant;Remark\nWashington, DC;was:ci;the capital\noban;oban:po;",
        "id|constant|phrase\n1|was:ci|Washington, DC\n2|oban:po|oban",
    ],
)
def test_a_spreadsheet_is_read_without_its_remarks(tmp_path, text):
    (tmp_path / "names.txt").write_text(text)
    expected = [Entry("Washington, DC", "was:ci"), Entry("oban", "oban:po")]
    assert read_lexicon(tmp_path / "names.txt") == expected


@pytest.mark.parametrize(
    "text", ["hull,hull:po\nWashington, DC,was:ci", "hull\thull:po\ta port\noban\t\tto do"]
)
def test_no_other_cell_is_taken_for_the_constant(tmp_path, text):
    (tmp_path / "names.txt").write_text(text)
    with pytest.raises(InputError, match="line 2"):
        read_lexicon(tmp_path / "names.txt")


def test_swapped_columns_are_refused(tmp_path):
    (tmp_path / "names.txt").write_text("gib:po\tthe rock\n")
    with pytest.raises(InputError, match="constants seem to come first"):
        read_lexicon(tmp_path / "names.txt")


def test_an_empty_lexicon_is_refused(tmp_path):
    (tmp_path / "names.txt").write_text("\n")
    with pytest.raises(InputError, match="no entries"):
        read_lexicon(tmp_path / "names.txt")


def test_a_database_gives_each_short_text_once_with_its_column(tmp_path):
    path = tmp_path / "my #1 crew?.db"
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute('CREATE TABLE "a""b" ("last name" TEXT, age INTEGER)')
        rows = [("O'Neil", 30), ("O'Neil", 31), (None, 32), (" ", 33), ("long " * 50, 34)]
        database.executemany('INSERT INTO "a""b" VALUES (?, ?)', rows)
    assert read_database(path) == [Entry("O'Neil", "O'Neil", "last name")]


def test_a_column_with_an_unknown_collation_gives_its_names(tmp_path, caplog):
    with contextlib.closing(sqlite3.connect(tmp_path / "crew.db")) as database:
        database.create_collation("LOCALIZED", lambda a, b: (a > b) - (a < b))
        database.executescript(
            """CREATE TABLE crew (name TEXT COLLATE LOCALIZED); CREATE INDEX i ON crew (name);
            INSERT INTO crew VALUES ('Ada'), ('Ada'), ('Bo');"""
        )
    assert [entry.phrase for entry in read_database(tmp_path / "crew.db")] == ["Ada", "Bo"]
    assert "crew.name" in caplog.text and "LOCALIZED" in caplog.text


def test_a_search_index_and_a_table_that_needs_an_extension_give_no_names(tmp_path, caplog):
    with contextlib.closing(sqlite3.connect(tmp_path / "crew.db")) as database:
        database.executescript(
            """PRAGMA writable_schema = ON; INSERT INTO sqlite_master
            VALUES ('table', 'near', 'near', 0, 'CREATE VIRTUAL TABLE near USING vectors(a)');
            CREATE VIRTUAL TABLE log USING fts5(body); INSERT INTO log VALUES ('dust');"""
        )
    assert read_database(tmp_path / "crew.db") == [Entry("dust", "dust", "body")]
    assert "near: no such module" in caplog.text


def test_a_missing_database_is_refused_and_not_created(tmp_path):
    with pytest.raises(InputError, match=r"crew\.db.*SQLite"):
        read_database(tmp_path / "crew.db")
    assert not list(tmp_path.iterdir())


def test_another_file_is_not_taken_for_a_database(tmp_path):
    (tmp_path / "crew.csv").write_text("name,age\n" * 50)
    with pytest.raises(InputError, match="not a database"):
        read_database(tmp_path / "crew.csv")
