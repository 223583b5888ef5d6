import dataclasses

import pytest

from data_pipeline.batches import Preprocessor
from data_pipeline.example import Example
from data_pipeline.formalisms import Calls
from semtag_jax import Parser
from semtag_jax.evaluation import predictions, regressions, scoring
from semtag_jax.prediction import Parse
from semtag_jax.runs.folder import RunFolder


@pytest.fixture
def run(tmp_path, monkeypatch, demo_run):
    """Makes a folder with pairs, whose parser looks its answers up, and declines the rest."""
    trained, parsers = Parser.load(demo_run), {}
    monkeypatch.setattr(regressions, "for_own_pairs", lambda folder: parsers[folder.path])

    def make(name, train, test, answers):
        class Lookup(Parser):
            def guesses(self, questions, *_, **__):
                declined = Parse("[]", objection="it is unsure")
                return [Parse(answers[q]) if q in answers else declined for q in questions]

        folder = RunFolder(tmp_path / name)
        parser = Lookup(trained.settings, Preprocessor(Calls()), trained.predictors)
        parsers[folder.path] = parser
        train, test = ([Example(*pair) for pair in side.items()] for side in (train, test))
        predictions.write_training_pairs(folder, train)
        predictions.write(folder, "test", test, scoring.predict(parser, test))
        folder.write("metrics.json", {"test": {}})
        folder.write("preprocessor.json", {"formalism": {"name": "calls"}})
        return folder

    return make


def test_only_what_the_old_parser_got_right_is_broken(run):
    train = {"up": "up()", "down": "down()", "left": "right()", "hard": "hard()", "gone": "go()"}
    test = {"stop": "stop()", "hello": "[]"}
    old = run("old", train, test, train | test | {"hard": "easy()"})
    corrected = {"up": "up()", "down": "down()", "Left!": "left()", "hard": "hard()", "x": "x()"}
    answers = {"up": "up()", "down": "up()", "Left!": "left()", "x": "up()"}
    found = regressions.compare(old, run("new", corrected, test, answers))
    broken = [(line["utterance"], line["removed"]) for line in found.broken]
    assert broken == [("down", False), ("gone", True), ("stop", False)]
    assert (found.tried, found.still_wrong) == (7, 1)
    assert [line["utterance"] for line in found.unlearned] == ["x"]
    text = regressions.summary(found)
    assert "  down\n    right: down()\n    now:   up()\n" in text
    assert "  stop\n    right: stop()\n    now:   declined: it is unsure\n" in text
    assert "breaks none" in regressions.summary(dataclasses.replace(found, broken=[]))


def test_an_old_run_that_cannot_be_read_stops_nothing(run, tmp_path, caplog):
    new = run("new", {"up": "up()"}, {}, {})
    regressions.write(RunFolder(tmp_path / "unfinished"), new)
    assert regressions.Regressions.read(new) is None
    assert "not compared" in caplog.text
