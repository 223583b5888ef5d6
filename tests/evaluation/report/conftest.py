import dataclasses
import json
import shutil

import pytest

from data_pipeline.formalisms import detect, tree
from semtag_jax.evaluation import report, scoring
from semtag_jax.prediction.parser import Parser
from semtag_jax.runs.folder import REGRESSIONS, TRAINING_PAIRS, RunFolder


@pytest.fixture(scope="session")
def parser(demo_run):
    return Parser.load(demo_run)


@pytest.fixture(scope="session")
def record():
    """Makes up a line of predictions/, which is right unless a prediction is given."""

    def make(utterance="red boats", gold="( boat red )", prediction=None, **fields):
        return {
            "utterance": utterance,
            "words": utterance.split(),
            "tags": [None] * len(utterance.split()),
            "gold": gold,
            "prediction": prediction or gold,
            "exact_match": not prediction,
            "normalized_match": not prediction,
            "error_type": prediction and "wrong_symbols",
            "error": None,
            "truncated": False,
            "symbols": ["boat"],
            "template": gold,
            "category": "",
            "entities": [],
            **fields,
        }

    return make


@pytest.fixture(scope="session")
def run_with(demo_run, tmp_path_factory):
    """Copies the demo run, with the given records as its held-out sides."""

    def make(*, skipped=0, **sides):
        folder = RunFolder(tmp_path_factory.mktemp("run"))
        ignore = shutil.ignore_patterns("checkpoints", "predictions", "*.html")
        shutil.copytree(demo_run, folder.path, ignore=ignore, dirs_exist_ok=True)
        for name, records in sides.items():
            folder.write(f"predictions/{name}.jsonl", records)
            folder.write(f"tagged/{name}.jsonl", folder.read("tagged/test.jsonl"))
        folder.write("metrics.json", {n: scoring.summarize(r, skipped) for n, r in sides.items()})
        return folder

    return make


def call(name, **arguments):
    return json.dumps({"name": name, "arguments": arguments})


@pytest.fixture(scope="session")
def calls_report(run_with, record, parser):
    """The report of a made-up run on tool calls, which has replaced another."""
    timer, alarm = call("set_timer", label="green tea"), call("set_alarm", time="07:00")
    formalism = detect([timer, alarm, call("set_timer", label="eggs"), call("set_alarm")])

    def line(utterance, gold, prediction=None, confidence=0.9, objection=None):
        template = tree.template(formalism.parse(gold))
        outcome = {"confidence": confidence, "objection": objection, "answered": not objection}
        return record(utterance, gold, prediction, template=template, **outcome)

    held_out = [
        line("wake me at 7", alarm, timer, 0.6),
        line("time the green tea", timer, call("set_timer", label="tea"), 0.95),
        line("green tea timer", timer, confidence=0.3, objection="the confidence is low"),
        line("an alarm at 7", alarm),
    ]
    eggs = line("time the eggs", call("set_timer", label="eggs"))
    rice = line("time the rice", call("set_alarm", label="rice")) | {"origin": "a.csv, line 9"}
    folder = run_with(test=held_out)
    folder.write(TRAINING_PAIRS, [*held_out, eggs, rice])
    broken = [line("ring at 7", alarm, timer)]
    changes = {"pairs": 6, "tried": 6, "broken": broken, "still_wrong": 0, "unlearned": []}
    folder.write(REGRESSIONS, changes)
    folder.write("tagged/train.jsonl", [])
    folder.write("tagged/test.jsonl", [])
    preprocessor = dataclasses.replace(parser.preprocessor, formalism=formalism)
    return report.write(folder.path, parser=dataclasses.replace(parser, preprocessor=preprocessor))
