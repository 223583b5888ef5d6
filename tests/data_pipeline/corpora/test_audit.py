import dataclasses

from data_pipeline.corpora.audit import Seen, audit
from data_pipeline.example import Example
from data_pipeline.formalisms.lambda_calculus import LambdaCalculus

BOATS = Example("boats", "( lambda $0 e ( boat $0 ) )", template="boats")
MILLS = Example("mills in ci0", "( lambda $1 e ( mill $1 ci0 ) )", template="mills")
SPLITS = {
    "test": [BOATS, BOATS, MILLS, Example("broken", "( (")],
    "train": [BOATS, dataclasses.replace(BOATS, utterance=" Boats")],
    "dev": [dataclasses.replace(MILLS, utterance="ci0 mills")],
}


def test_each_side_is_compared_with_the_earlier_ones():
    assert audit(SPLITS, LambdaCalculus()).splitlines() == [
        "train: 2 pairs, 1 template, 1 duplicate",
        "dev: 1 pair, 1 template, 0 duplicates",
        "  also in train: 0 templates, 0 pairs",
        "  never seen in training: 1 symbol (mill)",
        "  with a value that training lacks: 1 question",
        "test: 4 pairs, 2 templates, 1 duplicate",
        "  also in train: 1 template, 2 pairs",
        "  also in dev: 1 template, 0 pairs",
        "  never seen in training: 1 symbol (mill)",
        "  with a value that training lacks: 1 question",
    ]


def test_a_value_is_new_whether_it_is_written_out_or_stands_behind_a_marker():
    marked = dataclasses.replace(MILLS, entities=(("ci0", "oban"),))
    formalism = LambdaCalculus(marker_pattern=r"(ci)\d")
    seen = Seen.of([marked, Example("hull", "( port hull:ci )")], formalism)
    assert seen.lacks_a_value(Example("wick", "( port wick:ci )"))
    assert seen.lacks_a_value(dataclasses.replace(MILLS, entities=(("ci0", "wick"),)))
    assert not seen.lacks_a_value(marked)
    assert not seen.lacks_a_value(Example("near hull", "( near hull:ci ci1 )"))
