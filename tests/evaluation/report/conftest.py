import shutil

import pytest

from semtag_jax.evaluation import scoring
from semtag_jax.prediction.parser import Parser
from semtag_jax.runs.folder import RunFolder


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
