"""One run: pairs → EM tagger → tags → augmentation → parser → decoding → scores and report."""

import dataclasses
import logging
import os
import pathlib
from collections.abc import Sequence

from ml_collections import ConfigDict

from data_pipeline import dataset
from data_pipeline.augment import mixing
from data_pipeline.encoding import Instance, Vocabularies
from semtag_jax import config as configs
from semtag_jax import networks, run_folder
from semtag_jax.evaluation import report, scoring
from semtag_jax.networks import Trained
from semtag_jax.parser import Parser
from semtag_jax.run_folder import RunFolder
from semtag_jax.training import loop, tasks

logger = logging.getLogger(__name__)


def run(
    config: ConfigDict,
    workdir: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    tagger_from: pathlib.Path | None = None,
) -> dict[str, scoring.Metrics]:
    """Trains or resumes, writes the run folder, and returns the metrics of each held-out side.

    Args:
        config: From `semtag_jax.config.load`.
        workdir: The run folder.
        overwrite: Whether to replace the run that it holds.
        tagger_from: Another run folder, whose tagger is reused if it is the same one.
    """
    configs.validate(config)
    folder = RunFolder(pathlib.Path(workdir).expanduser())
    if earlier := folder.earlier(overwrite=overwrite):
        folder.check(config)
    config = configs.with_loader(config)
    data = dataset.load(config.data)
    formalism = data.preprocessor.formalism
    executor = dataset.executor(config.data, formalism)
    config = configs.complete(config, len(data.splits["train"]), earlier)
    configs.validate(config)
    sides = data.instances()
    vocabularies = Vocabularies.of(sides["train"])
    folder.begin(config, data.fingerprint, resume=bool(earlier))
    if tagger_from:
        folder.copy_tagger(RunFolder(tagger_from))

    tagger = None
    if networks.has_tagger(config):
        task = tasks.tagging(config, vocabularies, sides["train"], sides.get("dev", []))
        tagger = Trained.on_device(task.model, loop.train(task, config, folder))
    sides = {side: _tagged(tagger, vocabularies, sides[side]) for side in sides}
    synthetic = mixing.synthesize(sides["train"], formalism, config.augment, config.seed)
    train = sides["train"] + _tagged(tagger, vocabularies, synthetic)
    task = tasks.parsing(config, vocabularies, train, sides.get("dev", []))
    seq2seq = Trained.on_device(task.model, loop.train(task, config, folder))

    parser = Parser(config, data.preprocessor, vocabularies, tagger, seq2seq)
    folder.write(run_folder.VOCABULARIES, vocabularies.to_json())
    folder.write(run_folder.PREPROCESSOR, dataset.for_raw_questions(data, config.data).to_json())
    metrics = {}
    for side, examples in data.splits.items():
        folder.write(f"tagged/{side}.jsonl", map(vars, sides[side]))
        if side != "train":
            logger.info("Decoding %s", side)
            skipped = data.skipped.get(side, 0)
            records, metrics[side] = scoring.evaluate(
                parser, examples, executor=executor, skipped=skipped
            )
            folder.write(f"predictions/{side}.jsonl", records)
    folder.write(run_folder.METRICS, metrics)
    report.write(folder.path, parser=parser)
    return metrics


def _tagged(
    tagger: Trained | None, vocabularies: Vocabularies, instances: Sequence[Instance]
) -> list[Instance]:
    tags = networks.tag(tagger, vocabularies, [instance.words for instance in instances])
    return [dataclasses.replace(i, tags=t) for i, t in zip(instances, tags, strict=True)]
