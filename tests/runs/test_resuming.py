import shutil
import sqlite3

import pytest

from data_pipeline import InputError
from data_pipeline.corpora import databases
from data_pipeline.example import Example
from data_pipeline.files import paths
from data_pipeline.settings import DataSettings
from data_pipeline.table import Table
from semtag_jax.runs import resuming, start
from semtag_jax.runs.folder import MODEL_COPY, RunFolder

MINE = {
    *("notes.txt", "predictions/mine.jsonl", "predictions/train.jsonl", "weights/backup.msgpack"),
    *("tagged/my.csv", "history/draft~", "checkpoints/parser/20-best/x", "tensorboard/parser/x"),
    "pretrained/config.json",
}


@pytest.fixture
def folder(version_1_run, tmp_path):
    return RunFolder(shutil.copytree(version_1_run, tmp_path / "run"))


def names(root):
    return {str(path.relative_to(root)) for path in paths.local(root).rglob("*") if path.is_file()}


def begin(folder, values=(), *, resume, sides=("train", "dev", "test"), **sources):
    settings = folder.settings().with_values(dict(values))
    resuming.begin(folder, settings, {"data_fingerprint": "0", **sources}, sides, resume=resume)


@pytest.mark.parametrize("resume", [True, False])
def test_a_users_files_outlast_a_longer_run_and_an_overwrite(folder, resume):
    kept = {name for name in names(folder.path) if "/tagger/" in name and resume}
    kept |= {"preprocessor.json", "vocabularies.json"} if resume else set()
    for name in [*MINE, f"weights/.parser.msgpack.{'0' * 32}.partial"]:
        paths.write_atomically(folder.path / name, "mine")
    begin(folder, {"tagger.steps": 10_000}, resume=resume)
    assert names(folder.path) == {"config.json", *kept, *MINE}


def test_a_users_file_under_a_name_that_the_new_run_needs_is_refused(folder):
    folder.write("predictions/test_hard.jsonl", [])
    before = names(folder.path)
    with pytest.raises(InputError, match=r"test_hard\.jsonl that no run wrote"):
        begin(folder, resume=False, sides=["test", "test_hard"])
    assert names(folder.path) == before


def test_an_overwrite_follows_no_link_and_a_longer_run_keeps_its_links(folder, tmp_path):
    for name in ("checkpoints", "weights"):
        shutil.move(folder.path / name, tmp_path / name)
        (tmp_path / "run" / name).symlink_to(tmp_path / name)
    other = RunFolder(shutil.copytree(folder.path, tmp_path / "other", symlinks=True))
    before = names(tmp_path / "checkpoints"), names(tmp_path / "weights")
    begin(other, resume=False)
    assert [path.name for path in other.files("")] == ["config.json"]
    assert (names(tmp_path / "checkpoints"), names(tmp_path / "weights")) == before
    begin(folder, {"tagger.steps": 10_000}, resume=True)
    assert [path.name for path in folder.files("checkpoints")] == ["tagger"]


@pytest.mark.parametrize(("workdir", "model"), [("link", "run"), ("run", "link")])
def test_an_overwrite_never_clears_the_model_that_it_is_to_read(folder, tmp_path, workdir, model):
    begin(folder, {"parser.pretrained": "some/model"}, resume=False)
    for name in MODEL_COPY:
        paths.write_atomically(folder.path / name, "model")
    (tmp_path / "link").symlink_to(folder.path)
    values = {"parser.pretrained": str(tmp_path / model / "pretrained")}
    with pytest.raises(InputError, match="--overwrite would clear"):
        begin(RunFolder(tmp_path / workdir), values, resume=False)
    assert all(map(folder.has, MODEL_COPY))


@pytest.mark.parametrize("length", [0, 9, 500])
def test_a_runs_config_that_was_cut_short_gives_way_to_an_overwrite(folder, length):
    settings, path = folder.settings(), folder.path / "config.json"
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(InputError, match=r"config\.json is damaged.* --overwrite"):
        resuming.earlier(folder, overwrite=False)
    assert resuming.earlier(folder, overwrite=True) is None
    resuming.begin(folder, settings, {"data_fingerprint": "0"}, ["test"], resume=False)
    assert (names(folder.path), folder.settings()) == ({"config.json"}, settings)


@pytest.mark.parametrize("text", ["{}", "[1]", '{"size": 3, // mine', '{"format_version": 1}'])
def test_a_users_config_is_not_taken_for_a_damaged_one(folder, text):
    paths.write_atomically(folder.path / "config.json", text)
    with pytest.raises(InputError, match="no run wrote"):
        resuming.earlier(folder, overwrite=True)


@pytest.mark.parametrize(
    ("values", "words", "reused"),
    [
        ({"parser.size": 8}, [], True),
        ({"augment.recombination": ["concat"]}, [], False),
        ({}, ["ferry"], False),
    ],
)
def test_a_tagger_is_reused_only_where_it_is_the_same(folder, tmp_path, values, words, reused):
    target, vocabularies = RunFolder(tmp_path / "new"), folder.read("vocabularies.json")
    sources = {"data_fingerprint": folder.header()["data_fingerprint"]}
    target.write_header(folder.settings().with_values(values), sources)
    target.write("vocabularies.json", vocabularies | {"words": vocabularies["words"] + words})
    resuming.copy_tagger(folder, target)
    assert target.has("checkpoints/tagger/600") == reused


def test_another_database_for_a_shipped_corpus_is_refused(folder, tmp_path):
    def digests(statement):
        with sqlite3.connect(tmp_path / "geo.db") as database:
            database.execute(statement)
        database.close()
        settings = DataSettings(corpus="geo_sql", database=str(tmp_path / "geo.db"))
        return {"database_digest": databases.digest(settings, {})}

    first = digests("CREATE TABLE lake (area INT)")
    resuming.check(folder, folder.settings(), first)  # Format 1 recorded none.
    begin(folder, resume=True, **first)
    resuming.check(folder, folder.settings(), digests("SELECT 1"))
    with pytest.raises(InputError, match="the database has changed"):
        resuming.check(folder, folder.settings(), digests("INSERT INTO lake VALUES (3)"))


def test_the_cells_of_tables_count_as_a_database():
    sides = ({"test": [Example("a", "b", context=Table(["n"], [[n]]))]} for n in (1, 2, 1))
    first, other, same = (databases.digest(DataSettings(), splits) for splits in sides)
    assert first == same != other


def test_a_resumed_run_keeps_a_formalism_that_would_no_longer_be_detected(tmp_path):
    (path := tmp_path / "pairs.tsv").write_text("".join(f"to {n}\tgo(to={n})\n" for n in range(9)))
    settings = DataSettings(corpus="", path=str(path), split="question", loader="resident")
    folder = RunFolder(tmp_path / "run")
    folder.write("preprocessor.json", {"formalism": {"name": "tokens"}})
    new, resumed = (start.data_of(settings, folder, resume=resume) for resume in (False, True))
    assert (new.formalism.name, resumed.formalism.name) == ("calls", "tokens")
    assert resumed.settings == new.settings
