"""Measures how well the confidence tells CLINC's off-topic test requests from its other ones.

python benchmarks/off_topic.py runs/clinc-0 runs/clinc-1 [--record=FILE]
"""

import pathlib
import sys

import numpy as np

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

from benchmarks import recording
from benchmarks.declining import auroc
from data_pipeline.corpora import clinc
from semtag_jax import Parser
from semtag_jax.runs.folder import RunFolder


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("workdirs", nargs="+", help="finished runs of the `clinc` config")
    options = arguments.parse_args()
    requests, runs = [row.utterance for row in clinc.off_topic_test_rows()], []
    for workdir in options.workdirs:
        parser, on_topic = Parser.load(workdir), RunFolder(workdir).read("predictions/test.jsonl")
        off_topic = parser.parse(requests)
        confidences = [line["confidence"] for line in on_topic]
        runs.append(
            {
                "seed": parser.settings.seed,
                "auroc": auroc(confidences, [parse.confidence for parse in off_topic]),
                "off_topic_answered": np.mean([parse.valid for parse in off_topic]),
            }
        )
    recording.finish(options, {"runs": runs}, {})


if __name__ == "__main__":
    main()
