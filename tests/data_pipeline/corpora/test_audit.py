import dataclasses

from data_pipeline.corpora.audit import audit
from data_pipeline.files.example import Example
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
        "test: 4 pairs, 2 templates, 1 duplicate",
        "  also in train: 1 template, 2 pairs",
        "  also in dev: 1 template, 0 pairs",
        "  never seen in training: 1 symbol (mill)",
    ]
