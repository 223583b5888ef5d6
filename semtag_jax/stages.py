"""A run between its stages: what each one needs, and what it leaves for the next."""

import contextlib
import dataclasses
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import jax
from ml_collections import ConfigDict

from data_pipeline import dataset, paths
from data_pipeline.augment import mixing
from data_pipeline.batching import Arrays
from data_pipeline.encoding import Instance, Vocabularies
from data_pipeline.errors import InputError
from data_pipeline.execution import SqliteExecutor
from semtag_jax import config as configs
from semtag_jax import networks, pretrained, run_folder
from semtag_jax.evaluation import guidance, report, scoring
from semtag_jax.networks import Trained
from semtag_jax.parser import Parser
from semtag_jax.run_folder import RunFolder
from semtag_jax.training import hosts, tasks
from semtag_jax.training.task import Task

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Run:
    """The data of a run, and the models that it has so far.

    Attributes:
        sides: The instances of each side, with tags once there is a tagger.
        synthetic: The pairs that augmentation adds.
        states: What `frozen` makes of each sentence that training reads.
    """

    config: ConfigDict
    folder: RunFolder
    data: dataset.Dataset
    executor: SqliteExecutor | None
    vocabularies: Vocabularies
    sides: Mapping[str, list[Instance]]
    frozen: pretrained.Frozen | None
    tagger: Trained | None = None
    synthetic: Sequence[Instance] = ()
    states: Mapping[tuple[str, ...], Arrays] | None = None
    seq2seq: Trained | None = None

    @property
    def _dev(self) -> list[Instance]:
        return self.sides.get("dev", [])

    def tagging(self) -> Task:
        return tasks.tagging(self.config, self.vocabularies, self.sides["train"], self._dev)

    def with_tags(self, tagger: Trained | None) -> Self:
        """Tags every side, and makes the synthetic pairs."""

        def tagged(instances: Sequence[Instance]) -> list[Instance]:
            tags = networks.tag(tagger, self.vocabularies, [i.words for i in instances])
            return [dataclasses.replace(i, tags=t) for i, t in zip(instances, tags, strict=True)]

        sides = {side: tagged(instances) for side, instances in self.sides.items()}
        settings, preprocessor = self.config.augment, self.data.preprocessor
        new = mixing.synthesize(sides["train"], preprocessor, settings, self.config.seed)
        synthetic = tagged([pair for pair in new if self.vocabularies.can_write(pair)])
        states = None
        if self.frozen:
            sentences = sorted({i.words for i in (*sides["train"], *synthetic, *self._dev)})
            states = dict(zip(sentences, self.frozen.read_cached(sentences), strict=True))
        return dataclasses.replace(
            self, tagger=tagger, sides=sides, synthetic=synthetic, states=states
        )

    def parsing(self) -> Task:
        """All of a pretrained encoder is frozen at this stage."""
        below, states = self.frozen, self.states
        if below and states and below.layers_above:
            states = dict(zip(states, below.to_the_top(list(states.values())), strict=True))
            below = dataclasses.replace(below, depth=len(below.encoder.layers))
        train = [*self.sides["train"], *self.synthetic]
        return tasks.parsing(
            self.config, self.vocabularies, train, self._dev, below=below, states=states
        )

    def with_parser(self, seq2seq: Trained) -> Self:
        return dataclasses.replace(self, seq2seq=seq2seq)

    def finetuning(self) -> Task:
        """Goes on from the parser, on the real pairs alone."""
        assert self.seq2seq
        arguments = self.config, self.vocabularies, self.sides["train"], self._dev
        task = tasks.parsing(*arguments, name="finetune", below=self.frozen, states=self.states)
        return tasks.finetuning(task, self.config.finetune, self.seq2seq.params, self.frozen)

    def finish(self) -> dict[str, scoring.Metrics]:
        """Writes all that prediction needs, then the predictions, the metrics and the report."""
        assert self.seq2seq
        config, folder, data = self.config, self.folder, self.data
        parser = Parser(
            config, data.preprocessor, self.vocabularies, self.tagger, self.seq2seq, self.frozen
        )
        parser = guidance.guided(parser, data.splits, self.sides["train"], self.executor)
        folder.write(run_folder.VOCABULARIES, self.vocabularies.to_json())
        folder.write(
            run_folder.PREPROCESSOR, dataset.for_raw_questions(data, config.data).to_json()
        )
        folder.write(run_folder.GUIDE, parser.guide.to_json())
        metrics = {}
        for side, examples in data.splits.items():
            folder.write(f"tagged/{side}.jsonl", map(vars, self.sides[side]))
            if side != "train":
                logger.info("Decoding %s", side)
                records, metrics[side] = scoring.evaluate(
                    parser, examples, executor=self.executor, skipped=data.skipped.get(side, 0)
                )
                folder.write(f"predictions/{side}.jsonl", records)
        folder.write(run_folder.METRICS, metrics)
        report.write(folder.path, parser=parser)
        return metrics


@contextlib.contextmanager
def begin(
    config: ConfigDict, workdir: paths.Name, overwrite: bool, tagger_from: paths.Name | None
) -> Iterator[Run]:
    """Claims the folder and loads the data. A mistake shows before the folder is changed."""
    configs.validate(config)
    if config.device.require_accelerator and jax.default_backend() == "cpu":
        raise InputError(
            "device.require_accelerator is set, and JAX sees only the CPU. "
            "Install the `cuda` or `tpu` extra, and check JAX_PLATFORMS."
        )
    with hosts.workdir(workdir) as path, (folder := RunFolder(path)).claimed():
        if earlier := folder.earlier(overwrite=overwrite):
            folder.check(config)
        config = configs.with_loader(config)
        data = dataset.load(config.data)
        executor = dataset.executor(config.data, data.preprocessor.formalism)
        config = configs.complete(config, len(data.splits["train"]), hosts.json_of_first(earlier))
        configs.validate(config)
        hosts.check_same(configs.consequential(config) | {"the data": data.fingerprint})
        sides = data.instances()
        vocabularies = Vocabularies.of(sides["train"])
        source = own = folder.path / run_folder.PRETRAINED
        if config.parser.pretrained and not (earlier and own.exists()):
            source = pretrained.locate(config.parser.pretrained)
            folder.check_not_inside(source)
        frozen = networks.frozen(config, source, vocabularies)

        folder.begin(config, data.fingerprint, resume=bool(earlier))
        if source != own:
            paths.copy_atomically([source / file for file in pretrained.FILES], own)
        if tagger_from:
            folder.copy_tagger(RunFolder(tagger_from))
        yield Run(config, folder, data, executor, vocabularies, sides, frozen)
