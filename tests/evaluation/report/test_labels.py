import pytest

from data_pipeline.formalisms import Calls, tree
from semtag_jax.evaluation.report import labels


@pytest.fixture
def pair(record):
    def make(utterance, gold, prediction=None, **fields):
        template = tree.template(Calls().parse(gold))
        return record(utterance, gold, prediction, template=template, **fields)

    return make


def test_pairs_contradict_if_the_same_words_mean_otherwise(pair):
    pairs = [
        pair("light the hall", "lamp(room='hall', on=True)"),
        pair("light the attic", "lamp(room='attic', on=False)"),
        pair("wait a bit", "wait(minutes=5)"),
        pair("Wait a bit!", "wait(minutes=2)"),
        pair("play Blue", "play(album='Blue')"),
        pair("play Enya", "play(artist='Enya')"),
        pair("go today", "go(day='05-04')", now="2031-05-04"),
        pair("go today", "go(day='05-05')", now="2031-05-05"),
        pair("add 1 to 2", "add(a=1, b=2)"),
        pair("add 1 to 2", "add(b=2, a=1)"),
    ]
    assert labels.contradictions(pairs, Calls()) == [pairs[:2], pairs[2:4]]


def test_a_label_is_suspect_if_the_parser_is_sure_of_what_other_pairs_mean(pair):
    lines = [
        pair("lights on", "lamp(on=False)", "lamp(on=True)", confidence=0.95),
        pair("lamp on", "lamp(on=False)", "lamp(on=True)", confidence=0.6),
        pair("lights out", "lamp(on=False)", "lamp()", confidence=0.95),
        pair("light up", "lamp(on=True)", confidence=0.95),
    ]
    assert labels.suspects(lines, lines, Calls()) == lines[:1]
