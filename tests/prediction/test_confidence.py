import dataclasses
import json

import pytest

from data_pipeline.batches import Instance
from data_pipeline.entities import Reading
from data_pipeline.formalisms import detect
from data_pipeline.text import Span
from semtag_jax import Parse, Parser
from semtag_jax.prediction.confidence import Calibration
from semtag_jax.prediction.context import ParseInContext
from semtag_jax.prediction.ibm_model1 import IbmModel1
from semtag_jax.runs.folder import RunFolder

PAIRS = {"the red boats": "RED BOAT", "the old boats": "OLD BOAT", "the red kites": "RED KITE"}
TRAIN = [Instance(*map(tuple, (q.split(), m.split(), m.split()))) for q, m in PAIRS.items()] * 20
CALIBRATION = Calibration(IbmModel1.learn(TRAIN))


def candidate(question, meaning, confidence=0.95, **fields):
    words = tuple(question.split())
    unknown = tuple(word for word in words if word not in " ".join(PAIRS).split())
    parse = Parse(meaning, words, confidence=confidence, unknown_words=unknown, **fields)
    reading, parsed = Reading(words, words, {}, 0.0), detect([meaning]).parse(meaning)
    return ParseInContext(parse, reading=reading, tokens=meaning.split(), tree=parsed)


def test_a_word_is_explained_by_the_symbol_that_says_it():
    wording, words = CALIBRATION.words_given_symbols, ["old", "kites"]
    _, unexplained = wording.log_odds(words, ["OLD", "BOAT"])
    assert unexplained < 0 < min(wording.log_odds(words, ["OLD", "KITE"]))
    assert wording.support(words, ["RED", "KITE"]) < wording.support(words, ["OLD", "KITE"])


@pytest.mark.parametrize(
    "doubtful",
    [
        candidate("the not red boats", "RED BOAT"),
        candidate("the red boats", "RED BOAT", warnings=("a date is not used",)),
        candidate("asdf qwer zxcv", "RED BOAT", confidence=1.0),
    ],
)
def test_an_unknown_word_or_a_warning_lowers_the_confidence(doubtful):
    sure = candidate("the red boats", "RED BOAT")
    assert CALIBRATION.confidence(doubtful) < 0.5 < 0.9 < CALIBRATION.confidence(sure)


def test_an_unknown_word_counts_apart_if_the_meaning_takes_it_as_a_value():
    counts = [
        CALIBRATION.evidence(candidate("boats Skua", meaning, **fields))
        for meaning, fields in [
            ('BOAT "skua"', {}),
            ("BOAT 7", {"spans": (Span("name", "Skua", 6, 10),)}),
            ("[IN:BOAT boats Skua ]", {}),
        ]
    ]
    assert [(each.new_values, each.unknown) for each in counts] == [(1, 0), (1, 0), (0, 1)]


def test_dev_corrects_a_parser_that_is_too_sure_and_the_result_is_saved():
    each = candidate("the red boats", "RED BOAT")
    fitted = CALIBRATION.fitted([(each, number % 5 < 3) for number in range(200)])
    saved = Calibration.from_json(json.loads(json.dumps(fitted.to_json())))
    assert saved.confidence(each) == pytest.approx(0.6, abs=0.02)


def test_calibration_keeps_the_meaning_and_alternatives_take_only_what_is_left(version_1_run):
    plain = Parser.load(version_1_run)
    train = [Instance(**line) for line in RunFolder(version_1_run).read("tagged/train.jsonl")]
    models = dataclasses.replace(
        plain.ranker_models, calibration=Calibration(IbmModel1.learn(train))
    )
    parser = dataclasses.replace(plain, ranker_models=models)
    questions = ["flights from Oslo to Lima", "flights not from Oslo nor to Lima"]
    (sure, unsure), (_, before) = (p.parse(questions, n_best=3) for p in (parser, plain))
    assert unsure.meaning == before.meaning
    assert unsure.confidence < 0.1 < 0.5 < min(sure.confidence, before.confidence)
    for parse in (sure, unsure):
        assert parse.confidence + sum(other.confidence for other in parse.alternatives) <= 1
