from data_pipeline.formalisms import Calls, LabelledBrackets
from semtag_jax.evaluation.report import labels


def test_pairs_contradict_if_the_same_words_mean_otherwise(record):
    pairs = [
        record("light the hall", "lamp(room='hall', on=True)"),
        record("light the attic", "lamp(room='attic', on=False)"),
        record("wait a bit", "wait(minutes=5)"),
        record("Wait a bit!", "wait(minutes=2)"),
        record("play Blue", "play(album='Blue')"),
        record("play Enya", "play(artist='Enya')"),
        record("go today", "go(day='05-04')", now="2031-05-04"),
        record("go today", "go(day='05-05')", now="2031-05-05"),
        record("add 1 to 2", "add(a=1, b=2)"),
        record("add 1 to 2", "add(b=2, a=1)"),
    ]
    assert labels.contradictions(pairs, Calls()) == [pairs[:2], pairs[2:4]]


def test_the_words_that_a_meaning_repeats_contradict_nothing(record):
    pairs = [
        record("Skip Blue .", "[IN:SKIP Skip [SL:SONG Blue ] . ]"),
        record("skip blue", "[IN:SKIP skip [SL:SONG blue ] ]"),
    ]
    assert labels.contradictions(pairs, LabelledBrackets()) == []


def test_a_label_is_suspect_if_the_parser_is_sure_of_what_other_pairs_mean(record):
    lines = [
        record("lights on", "lamp(on=False)", "lamp(on=True)", confidence=0.95),
        record("lamp on", "lamp(on=False)", "lamp(on=True)", confidence=0.6),
        record("lights out", "lamp(on=False)", "lamp()", confidence=0.95),
        record("light up", "lamp(on=True)", confidence=0.95),
    ]
    assert labels.suspects(lines, lines, Calls()) == lines[:1]
