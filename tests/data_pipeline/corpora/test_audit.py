import dataclasses
import json

from data_pipeline.corpora.audit import SideAudit, audit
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
    sides = audit(SPLITS, LambdaCalculus()).sides
    assert sides["train"] == SideAudit(2, 1, 1, {}, {}, [])
    assert sides["test"] == SideAudit(
        pairs=4,
        templates=2,
        duplicates=1,
        shared_templates={"train": 1, "dev": 1},
        shared_pairs={"train": 2, "dev": 0},
        unseen_symbols=["mill"],
    )


def test_an_audit_is_json_and_reads_as_text():
    result = audit(SPLITS, LambdaCalculus())
    assert json.loads(json.dumps(dataclasses.asdict(result)))["sides"]["dev"]["pairs"] == 1
    assert str(result).splitlines()[-4:] == [
        "test: 4 pairs, 2 templates, 1 duplicate",
        "  also in train: 1 template, 2 pairs",
        "  also in dev: 1 template, 0 pairs",
        "  never seen in training: 1 symbol (mill)",
    ]
