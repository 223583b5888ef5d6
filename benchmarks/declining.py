"""Measures what a run declines, of its test questions and of those of other corpora.

python benchmarks/declining.py --workdir=DIR --topic=top [--record=FILE]
"""

import dataclasses
import pathlib
import random
import sys
from collections.abc import Sequence

import numpy as np

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording
from data_pipeline import DataSettings
from data_pipeline.corpora import CORPORA
from semtag_jax import Parser, runtime
from semtag_jax.evaluation.statistics import calibration_error
from semtag_jax.runs.folder import RECORD, RunFolder

TOPICS = {
    "atis": "atis_sql",
    "geo": "geo_funql",
    "cogs": "cogs",
    "scan": "scan_length",
    "top": "top",
    "wikisql": "wikisql",
}
EACH = 250


def questions(topic: str) -> list[str]:
    """Returns a sample of the test side, with names in place of any markers."""
    corpus = CORPORA[TOPICS[topic]]
    test = corpus.read(DataSettings(split=getattr(corpus, "splits", [""])[0])).splits["test"]
    return [
        " ".join(dict(example.entities).get(word, word) for word in example.utterance.split())
        for example in random.Random(0).sample(test, EACH)
    ]


def auroc(high: Sequence[float], low: Sequence[float]) -> float:
    """Returns the chance that one of `high` is above one of `low`. A tie counts half."""
    return float((np.sign(np.subtract.outer(high, low)).mean() + 1) / 2)


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--workdir", type=pathlib.Path, required=True)
    arguments.add_argument("--topic", choices=TOPICS, required=True, help="the run's own")
    options = arguments.parse_args()
    runtime.keep_freed_memory()
    runtime.cache_compiled_programs()
    folder, calibrated = RunFolder(options.workdir), Parser.load(options.workdir, scored=True)
    test = folder.read("predictions/test.jsonl")
    others = {topic: questions(topic) for topic in TOPICS if topic != options.topic}
    asked = {**others, "own": [line["utterance"] for line in test]}

    plain = dataclasses.replace(
        calibrated, ranker_models=dataclasses.replace(calibrated.ranker_models, calibration=None)
    )
    found = {
        topic: [list(calibrated.ranker.unranked(beams)) for beams in calibrated.candidates(each)]
        for topic, each in asked.items()
    }
    figures = {}
    for name, parser in {"calibrated": calibrated, "plain": plain}.items():
        scores = {
            topic: [parser.ranker.best(c, 1).confidence for c in found[topic]] for topic in found
        }
        own = scores.pop("own")
        figures[name] = {
            "auroc": auroc(own, [score for each in scores.values() for score in each]),
            "by_topic": {topic: auroc(own, each) for topic, each in scores.items()},
            "calibration_error": calibration_error(own, [x["normalized_match"] for x in test]),
        }
    right = [line for line in test if line["normalized_match"]]
    foreign = [
        calibrated.ranker.best(c, 1).unless_declined() for topic in others for c in found[topic]
    ]
    figures["declining"] = {
        "guesses_right": len(right) / len(test),
        "answered": np.mean([line["answered"] for line in test]),
        "precision": np.mean([line["normalized_match"] for line in test if line["answered"]]),
        "right_guesses_answered": np.mean([line["answered"] for line in right]),
        "other_topics_answered": np.mean([parse.valid for parse in foreign]),
    }
    details = {"trained_by": folder.read(RECORD)["command"], "answerable": len(test)}
    recording.finish(options, figures, details)


if __name__ == "__main__":
    main()
