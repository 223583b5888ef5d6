import base64
import re

import jax
import numpy as np
import pytest

from data_pipeline.errors import InputError
from semtag_jax.evaluation import report
from semtag_jax.evaluation.predictions import Review, held_out
from semtag_jax.evaluation.report import diagnosis
from semtag_jax.families.seq2seq import network
from semtag_jax.families.seq2seq.settings import Seq2SeqSettings
from semtag_jax.runs.folder import REVIEW, TRAINING_PAIRS
from tests.settings import completed


def sections(page):
    return re.findall(r'<section id="(\w+)"', page)


def test_the_folder_alone_gives_the_same_page_as_a_loaded_parser(run_with, record, parser):
    folder = run_with(dev=[record()], test_near=[record()], test_far=[record()])
    path = report.write(folder.path)
    page = path.read_text("utf-8")
    assert path == folder.path / "report.html"
    assert page == report.write(folder.path, parser=parser).read_text("utf-8")
    assert re.findall(r"<summary>(\w+) <small>", page) == ["test_near", "test_far", "dev"]
    assert "synthetic" in page
    tagger, seq2seq = (base64.b64decode(svg).decode() for svg in re.findall('base64,(.*?)"', page))
    assert "soft → hard" in tagger
    assert "soft → hard" not in seq2seq


def test_a_transformer_without_tagger_or_held_out_pairs_has_a_report(run_with, parser):
    # Weights of zero stand in for training, which would take most of these tests' time.
    settings = completed("demo:transformer,base,smoke", {"data.train_on": "all"})
    model = network.build(Seq2SeqSettings.of(settings), parser.vocabularies, None)
    batch = dict.fromkeys(["words", "target"], np.ones((1, 1), np.int32))
    shapes = jax.eval_shape(model.init, jax.random.key(0), batch)
    folder = run_with()
    folder.write_header(settings, {"data_fingerprint": folder.header()["data_fingerprint"]})
    folder.write(
        "weights/parser.msgpack", jax.tree.map(lambda s: np.zeros(s.shape, s.dtype), shapes)
    )
    folder.write("history/parser.json", {"loss": [[20, 1.5]], "dev": []})
    folder.write("tagged/train.jsonl", [{"words": ["boat"], "tokens": ["boat"], "tags": [None]}])
    for name in ("history/tagger.json", "weights/tagger.msgpack"):
        (folder.path / name).unlink()
    page = report.write(folder.path).read_text("utf-8")
    assert sections(page) == ["next", "scores", "curves", "attention"]
    assert "there are no scores" in page
    assert 'class="heat"' in page


def test_a_large_run_gives_a_small_page_that_says_what_was_cut(run_with, record, parser):
    records = [
        record(f"boat {k}", f"( boat{k} )", "( raft )", category=f"kind {k % 70}")
        for k in range(10_000)
    ]
    page = report.write(run_with(test=records).path, parser=parser).read_text("utf-8")
    assert len(page) < 1_000_000
    for cut in (
        "500 most confident out of 10,000",
        "50 of 10,000 templates",
        "50 largest of 70 categories",
    ):
        assert cut in page


def test_a_report_on_calls_has_only_their_sections_and_words(calls_report):
    page = calls_report.read_text("utf-8")
    assert sections(page) == [
        *("next", "changes", "rankings", "labels", "errors", "scores", "curves", "lengths")
    ]
    assert f"<title>Report on {calls_report.parent.name} ·" in page
    assert "value cut short" in page
    assert not re.search("(?i)wrong structure|attention|symbols", page.split("<main>")[1])


def test_cross_validation_stands_in_for_the_pairs_that_were_set_aside(run_with, record, parser):
    pairs = [record("red boats", confidence=0.9), record("rafts", "( raft )", confidence=0.9)]
    folder = run_with(dev=[record("red boats", prediction="( yawl )")], test=[record("boats")])
    folder.write(TRAINING_PAIRS, pairs)
    lines = [pairs[0], record("rafts", "( raft )", "( boat red )", confidence=0.9)]
    folder.write(REVIEW, {"folds": 2, "lines": lines, "misfits": lines[1:]})
    found = diagnosis.diagnose(folder, parser, held_out(folder), Review.read(folder))
    assert found["judged"] == {"cross-validation": 2, "test": 1}
    for name in ("wrong", "suspects", "misfits"):
        assert [mistake.line["utterance"] for mistake in found[name].shown] == ["rafts"]


def test_a_label_that_cross_validation_confirms_is_not_doubted(run_with, record, parser):
    pairs = [record("red boats", confidence=0.9), record("rafts", "( raft )", confidence=0.9)]
    folder = run_with(test=[record("red boats", prediction="( raft )", confidence=0.9)])
    folder.write(TRAINING_PAIRS, pairs)
    before, after = (
        diagnosis.diagnose(folder, parser, held_out(folder), review)["suspects"].total
        for review in (None, Review(2, pairs, []))
    )
    assert (before, after) == (1, 0)


def test_a_folder_that_holds_no_run_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a run folder"):
        report.write(tmp_path)
