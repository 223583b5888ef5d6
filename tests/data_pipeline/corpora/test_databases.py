import contextlib
import sqlite3

import pytest

from data_pipeline import DataSettings
from data_pipeline.corpora import databases
from data_pipeline.corpora.dataset import Dataset

CREW = ("Ada Moss", "Bo Lind", "Cy Okoro", "Di Weiss", "Ed Tan", "Flo Hart")


def execute(path, script):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.fixture
def settings(tmp_path):
    execute(
        tmp_path / "crew.db",
        "CREATE TABLE Crew (Name, port, secret); CREATE TABLE patients (name);"
        "INSERT INTO Crew VALUES ('Gil Voss', 'Oban', 'hush');"
        "INSERT INTO patients VALUES ('Una Roe')",
    )
    rows = [f"where is {name}\tSELECT port FROM crew WHERE name = '{name}'" for name in CREW]
    rows += [f"{verb} the patients\tSELECT name FROM patients" for verb in ("list", "show", "name")]
    (tmp_path / "pairs.tsv").write_text("\n".join(rows))
    files = {"path": str(tmp_path / "pairs.tsv"), "database": str(tmp_path / "crew.db")}
    return DataSettings(**files, loader="resident", train_on="all")


def test_names_come_only_from_the_columns_that_queries_compare_with_a_value(settings):
    lexicon = Dataset.load(settings).preprocessor().utterances.linker.to_json()
    assert [cell in lexicon for cell in ("Gil Voss", "Una Roe", "hush")] == [True, False, False]


def test_a_name_added_after_training_is_read_from_the_same_columns(settings):
    preprocessor = Dataset.load(settings).preprocessor()
    execute(
        settings.database,
        "INSERT INTO Crew VALUES ('Hal Ek', 'Kesh', ''); INSERT INTO patients VALUES ('Ivo Pym')",
    )
    lexicon = databases.with_current_names(preprocessor, settings).utterances.linker.to_json()
    assert ("Hal Ek" in lexicon, "Ivo Pym" in lexicon) == (True, False)
