import concurrent.futures
import dataclasses
import json
import pathlib
import shutil
import threading

import jax
import pytest

from semtag_jax import InputError, Parser
from semtag_jax.evaluation import report
from semtag_jax.runs import export
from semtag_jax.runs.folder import RunFolder

QUESTION = "Show me flights from New York to Oslo"
MEANING = "( lambda $0 e ( and ( flight $0 ) ( from $0 new_york:ci ) ( to $0 oslo:ci ) ) )"


@pytest.fixture(scope="module")
def parser(version_1_run):
    return Parser.load(version_1_run)


def test_a_run_folder_of_format_1_predicts_what_it_did(parser, version_1_run):
    records = RunFolder(version_1_run).read("predictions/test.jsonl")
    parses = parser.parse([record["utterance"] for record in records])
    assert [parse.meaning for parse in parses] == [record["prediction"] for record in records]


def test_a_run_folder_of_format_1_reports_and_exports(version_1_run, tmp_path):
    workdir = shutil.copytree(version_1_run, tmp_path / "run")
    assert "synthetic" in report.write(workdir).read_text()
    assert len(export.export(workdir, tmp_path / "export")) == 9


def test_a_raw_question_comes_back_with_its_constants_and_tags(parser):
    (parse,) = parser.parse([QUESTION])
    assert (parse.meaning, parse.valid, parse.error) == (MEANING, True, None)
    assert dict(zip(parse.words, parse.tags, strict=True))["New York"] == "from"
    assert -1 < parse.score < 0


def test_a_bad_question_gets_an_error_and_loses_no_other(parser):
    parses = parser.parse(["", QUESTION, None, "to " * 600, "\udcff ¿"])
    assert [parse.valid for parse in parses[:4]] == [False, True, False, False]
    assert parses[1].meaning == MEANING
    assert parser.parse([]) == []


def test_unknown_words_are_named(parser):
    assert parser.parse(["flights to Oslo by zeppelin"])[0].unknown_words == ("zeppelin",)


def test_a_parse_below_the_threshold_has_no_meaning_and_a_reason(parser):
    questions = [QUESTION, "zeppelin flights from Oslo to Lima"]
    questions.sort(key=lambda question: -parser.parse([question])[0].confidence)
    sure, unsure = parser.parse(questions, n_best=2)
    threshold = (sure.confidence + unsure.confidence) / 2
    strict = parser.with_settings({"decode.min_confidence": threshold})
    kept, declined = strict.parse(questions, n_best=2)
    assert kept == sure
    assert (declined.meaning, declined.alternatives, declined.valid) == ("", (), False)
    assert (declined.confidence, declined.words) == (unsure.confidence, unsure.words)
    assert "decode.min_confidence" in declined.error


def test_warmup_covers_every_smaller_n_best(parser, monkeypatch):
    beams = set()
    monkeypatch.setattr(Parser, "_search", lambda _, __, decode: beams.add(decode.beam_size))
    parser.with_settings({"decode.beam_size": 2}).warmup(n_best=4)
    assert beams == {1, 2, 3, 4}


def test_warmup_begins_with_one_short_question_and_ends_when_told(parser, monkeypatch):
    searches, stop = [], threading.Event()

    def search(_, readings, decode):
        searches.append((len(readings), len(readings[0].words), decode.beam_size))
        stop.set()

    monkeypatch.setattr(Parser, "_search", search)
    parser.warmup(stop=stop)
    assert searches == [(1, 16, 1)]


def test_the_n_best_are_distinct_and_in_order(parser):
    (best,) = parser.parse([QUESTION], n_best=3)
    ranked = [best, *best.alternatives]
    assert len({parse.meaning for parse in ranked}) == 3
    assert [parse.score for parse in ranked] == sorted((p.score for p in ranked), reverse=True)


def test_reaching_max_length_is_reported(version_1_run):
    short = Parser.load(version_1_run).with_settings({"decode.max_length": 5})
    (parse,) = short.parse([QUESTION])
    assert (parse.meaning, parse.truncated) == ("( lambda $0 e (", True)
    assert "decode.max_length" in parse.error


def test_a_marker_that_the_question_lacks_is_not_valid(parser):
    markers = {**parser.vocabularies.markers, "flight": "ci9"}
    vocabularies = dataclasses.replace(parser.vocabularies, markers=markers)
    predictor = dataclasses.replace(parser.predictors[0], vocabularies=vocabularies)
    strict = dataclasses.replace(parser, predictors=[predictor])
    assert "not found in the question" in strict.parse([QUESTION])[0].error


def test_threads_share_a_parser_that_compiles_nothing_after_warmup(parser, caplog):
    parser.warmup()
    batches = [[QUESTION + " please" * extra] * count for extra in (0, 60, 300) for count in (1, 9)]
    with jax.log_compiles():
        expected = list(map(parser.parse, batches))
    assert "Compiling" not in caplog.text
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser.parse, batches)) == expected


def test_an_ensemble_of_a_run_with_itself_is_that_run(parser, version_1_run):
    (alone,) = parser.parse([QUESTION])
    (twice,) = Parser.load(version_1_run, ensemble=[version_1_run]).parse([QUESTION])
    assert (twice.meaning, twice.tags) == (alone.meaning, alone.tags)
    assert twice.confidence == pytest.approx(alone.confidence, rel=1e-4)


def test_an_ensemble_of_runs_on_other_data_is_refused(version_1_run, tmp_path):
    other = RunFolder(shutil.copytree(version_1_run, tmp_path / "run"))
    other.write("vocabularies.json", {**other.read("vocabularies.json"), "words": ["ferry"]})
    with pytest.raises(InputError, match="other words or tokens"):
        Parser.load(version_1_run, ensemble=[other.path])


@pytest.mark.parametrize("key", ["constrained", "count_model"])
def test_a_decode_key_says_how_to_get_what_the_folder_lacks_for_it(version_1_run, key):
    parser = Parser.load(version_1_run).with_settings({f"decode.{key}": True})
    with pytest.raises(InputError, match=f"decode.{key} .* without training again"):
        parser.parse([QUESTION])


def test_a_single_string_is_refused(parser):
    with pytest.raises(InputError, match="list of questions"):
        parser.parse(QUESTION)


def newer(workdir):
    header = json.loads((workdir / "config.json").read_text())
    (workdir / "config.json").write_text(json.dumps({**header, "format_version": 99}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "not a run folder"),
        (lambda workdir: (workdir / "weights/parser.msgpack").unlink(), "has not finished"),
        (lambda workdir: (workdir / "weights/parser.msgpack").write_bytes(b"\x82"), "damaged"),
        (newer, "newer semtag-jax"),
    ],
)
def test_a_folder_that_cannot_be_opened_says_why(version_1_run, tmp_path, damage, message):
    damage(pathlib.Path(shutil.copytree(version_1_run, tmp_path / "run")))
    with pytest.raises(InputError, match=message):
        Parser.load(tmp_path / "run")
