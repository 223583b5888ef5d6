"""Scores the `best` preset without each of its parts, on folds of train and dev. Test is left out.

python benchmarks/ablation.py --config=geo_sql --folds=4 --fold 0 1 --retrain compact
"""

import argparse
import dataclasses
import logging
import pathlib
import shlex
import sys

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from data_pipeline.corpora import databases
from data_pipeline.corpora.dataset import Dataset
from semtag_jax import Parser, runtime
from semtag_jax.evaluation import scoring
from semtag_jax.runs import jobs, ranker_fitting
from semtag_jax.runs.folder import RunFolder

SIDE = "test_fold"
# What turns each part off. The first kind needs another run, and the second only another search.
TRAINING = {
    "substitution": {"augment.substitution_pairs": "0"},
    "compact": {"data.compact": "false"},
}
DECODING = {
    "constraints": {"decode.constrained": False},
    "counts": {"decode.count_model": False},
    "reranking": {"decode.rerank": False},
    "both": {"decode.constrained": False, "decode.rerank": False},
}


def decoding_ablations(workdir: pathlib.Path) -> dict[str, scoring.Metrics]:
    """Returns the metrics of a finished run without each part. The reranker is fitted anew."""
    parser = Parser.load(workdir, scored=True)
    data = Dataset.load(parser.settings.data)
    parser = dataclasses.replace(parser, preprocessor=data.preprocessor())
    train = list(map(parser.preprocessor.instance, data.splits["train"]))
    executor, metrics = databases.executor(data.settings, data.formalism), {}
    for part, values in DECODING.items():
        lesser, schema = parser.with_settings(values), parser.ranker_models.schema
        models = ranker_fitting.learned(
            lesser.settings.decode, parser.preprocessor, train, schema, executor
        )
        fitter = ranker_fitting.RankerFitter(dataclasses.replace(lesser, ranker_models=models))
        lesser = fitter.fitted(data.splits["dev"])
        _, metrics[part] = scoring.evaluate(lesser, data.splits[SIDE])
    return metrics


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--config", required=True)
    arguments.add_argument("--folds", type=int, default=4)
    arguments.add_argument("--fold", type=int, nargs="+", default=[0])
    arguments.add_argument("--retrain", nargs="*", default=[], choices=TRAINING)
    arguments.add_argument("--workdir", type=pathlib.Path, default=ROOT / "runs/ablation")
    arguments.add_argument("--records", type=pathlib.Path, default=ROOT / "results/ablation")
    options = arguments.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("semtag_jax").setLevel(logging.INFO)
    runtime.keep_freed_memory()
    runtime.cache_compiled_programs()

    records = RunFolder(options.records)
    for fold in options.fold:
        held = {"data.folds": str(options.folds), "data.fold": str(fold), "data.loader": "resident"}
        whole = options.workdir / f"{options.config}-{fold}"
        for part in ["", *options.retrain]:
            name = f"{whole.name}-{part}" if part else whole.name
            if records.has(f"{name}.json"):
                continue
            job = jobs.Job(f"{options.config}:best", held | TRAINING.get(part, {}))
            (record,) = jobs.run([(job, options.workdir / name, whole if part else None)])
            scores = {part: record["metrics"][SIDE]} if part else decoding_ablations(whole)
            command = shlex.join(["python", *sys.argv])
            records.write(f"{name}.json", record | {"command": command, "without": scores})


if __name__ == "__main__":
    main()
