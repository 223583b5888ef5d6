"""Without a dev file, a run scores one parser and leaves another that has learned every pair."""

import json
import signal

import pytest

from data_pipeline import DataSettings
from data_pipeline.corpora.dataset import Dataset
from semtag_jax import InputError, Parser
from semtag_jax.evaluation.predictions import Review
from semtag_jax.runs import current
from semtag_jax.runs.folder import RunFolder
from semtag_jax.runs.stages import Run

WORDS = [consonant + vowel for consonant in "bdklm" for vowel in "aeio"]
ROWS = "".join(f"say {word}\tSAY {word.upper()}\n" for word in WORDS)
TRAIN = (
    *("--config=custom:base,smoke", "--config.data.path=pairs.tsv", "--workdir=run"),
    *("--config.data.loader=resident", "--config.data.stem=false"),
)


def test_the_parser_has_every_pair_and_the_scores_are_of_one_that_had_not(
    semtag, tmp_path, monkeypatch
):
    (tmp_path / "pairs.tsv").write_text(ROWS)
    status, out, _ = semtag(*TRAIN)
    assert (status, "trained without the dev and test pairs" in out) == (0, True)
    final, scored = Parser.load("run"), Parser.load("run", scored=True)
    lines = (tmp_path / "run/predictions/test.jsonl").read_text().splitlines()
    held_out = {json.loads(line)["utterance"].split()[1] for line in lines}
    assert set(WORDS) <= set(final.vocabularies.words.entries)
    assert held_out and held_out.isdisjoint(scored.vocabularies.words.entries)
    metrics = json.loads((tmp_path / "run/metrics.json").read_text())
    assert json.loads(semtag("evaluate", "--workdir=run", "--json")[1]) == metrics

    semtag("export", "--workdir=run", "--output=out", "--format=parser")
    assert Parser.load("out").vocabularies == final.vocabularies

    assert "semtag report" in (tmp_path / "run/report.html").read_text("utf-8")
    (tmp_path / "pairs.tsv").rename(tmp_path / "moved.tsv")  # The run has kept its pairs.
    assert "Fold 2 of 2" in semtag("report", "--workdir=run", "--folds=2")[2]
    assert "Fold" not in semtag("report", "--workdir=run")[2]
    reviewed = Review.read(RunFolder("run")).lines
    assert sorted(line["utterance"] for line in reviewed) == [f"say {word}" for word in WORDS]
    assert "2-fold cross-validation" in (tmp_path / "run/report.html").read_text("utf-8")
    (tmp_path / "moved.tsv").rename(tmp_path / "pairs.tsv")

    with monkeypatch.context() as patch:
        patch.setattr(Run, "finish_like", lambda *_: signal.raise_signal(signal.SIGTERM))
        assert semtag(*TRAIN, "--overwrite", "--config.seed=1")[0] == 143
    assert Parser.load("run").settings == final.settings
    with pytest.raises(InputError, match="has not finished"):
        Parser.load(current.replacement(RunFolder("run")).path)
    _, out, log = semtag(*TRAIN, "--config.seed=1")
    assert ("Resuming the parser" in log, Parser.load("run").settings.seed) == (True, 1)
    assert "Of the old run's 20 questions" in out
    assert Review.read(RunFolder("run")) is None

    semtag(*TRAIN, "--overwrite", "--config.data.refit=false")
    assert not (tmp_path / "run/final/config.json").exists()
    assert Parser.load("run").vocabularies == scored.vocabularies


def test_a_users_own_dev_and_test_files_are_never_trained_on(tmp_path):
    for name, rows in {
        "train": ROWS,
        "dev": "say zo\tSAY ZO\n",
        "test": "say zu\tSAY ZU\n",
    }.items():
        (tmp_path / f"{name}.tsv").write_text(rows)
    settings = DataSettings(path=str(tmp_path), loader="resident")
    assert not Dataset.load(settings).set_aside
    (tmp_path / "dev.tsv").unlink()
    (train,) = Dataset.load(settings).rejoined().splits.values()
    assert sorted(pair.utterance for pair in train) == [f"say {word}" for word in WORDS]
