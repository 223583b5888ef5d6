"""A run between its stages: what each one needs, and what it leaves for the next."""

import contextlib
import dataclasses
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import jax
import numpy as np
from ml_collections import ConfigDict

from data_pipeline.augment import mixing
from data_pipeline.batches.buckets import Arrays
from data_pipeline.batches.encoding import Instance, Vocabularies
from data_pipeline.batches.tables.vocabularies import TableVocabularies, repeated_words
from data_pipeline.corpora import databases, dataset, has_tables, linkers
from data_pipeline.errors import InputError
from data_pipeline.execution.sqlite import Executor
from data_pipeline.files import paths
from semtag_jax import config as configs
from semtag_jax import networks, run_folder
from semtag_jax.evaluation import predictions, report, scoring
from semtag_jax.families import pretrained
from semtag_jax.networks import Trained
from semtag_jax.parsing.parser import Parser
from semtag_jax.run_folder import RunFolder
from semtag_jax.stages import guidance
from semtag_jax.training import hosts, tasks
from semtag_jax.training.task import Task

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Run:
    """The data of a run, and the models that it has so far.

    Attributes:
        sides: The instances of each side, with tags once there is a tagger.
        vectors: The frozen vector of each word, if the models read tables.
        synthetic: The pairs that GECA and substitution add.
        recombined: Those that recombination adds.
        states: What `frozen` makes of each sentence that training reads.
    """

    config: ConfigDict
    folder: RunFolder
    data: dataset.Dataset
    executor: Executor | None
    vocabularies: Vocabularies
    sides: Mapping[str, list[Instance]]
    frozen: pretrained.Frozen | None
    vectors: np.ndarray | None
    tagger: Trained | None = None
    synthetic: Sequence[Instance] = ()
    recombined: Sequence[Instance] = ()
    states: Mapping[tuple[str, ...], Arrays] | None = None
    seq2seq: Trained | None = None

    @property
    def _dev(self) -> list[Instance]:
        return self.sides.get("dev", [])

    def tagging(self) -> Task:
        arguments = self.config, self.vocabularies, self.sides["train"], self._dev
        return tasks.tagging(*arguments, vectors=self.vectors)

    def with_tags(self, tagger: Trained | None) -> Self:
        """Tags every side, and makes the synthetic pairs."""

        def tagged(instances: Sequence[Instance]) -> list[Instance]:
            distinct = list(dict.fromkeys(instances))
            tags = dict(
                zip(distinct, networks.tag(tagger, self.vocabularies, distinct), strict=True)
            )
            return [dataclasses.replace(instance, tags=tags[instance]) for instance in instances]

        sides = {side: tagged(instances) for side, instances in self.sides.items()}
        sources = sides["train"], self.data.preprocessor, self.config.augment, self.config.seed
        synthetic, recombined = (
            tagged(list(filter(self.vocabularies.can_write, new)))
            for new in (
                mixing.synthesize(*sources),
                mixing.recombined_epochs(self.data.splits["train"], *sources),
            )
        )
        states = None
        if self.frozen:
            read = *sides["train"], *synthetic, *recombined, *self._dev
            sentences = sorted({instance.words for instance in read})
            states = dict(zip(sentences, self.frozen.read_cached(sentences), strict=True))
        return dataclasses.replace(
            self,
            tagger=tagger,
            sides=sides,
            synthetic=synthetic,
            recombined=recombined,
            states=states,
        )

    def parsing(self) -> Task:
        """All of a pretrained encoder is frozen at this stage."""
        below, states = self.frozen, self.states
        if below and states and below.layers_above:
            states = dict(zip(states, below.to_the_top(list(states.values())), strict=True))
            below = dataclasses.replace(below, depth=len(below.encoder.layers))
        train = [*self.sides["train"], *self.synthetic]
        return self._parsing(train, recombined=self.recombined, below=below, states=states)

    def with_parser(self, seq2seq: Trained) -> Self:
        return dataclasses.replace(self, seq2seq=seq2seq)

    def finetuning(self) -> Task:
        """Goes on from the parser, on the real pairs alone."""
        assert self.seq2seq
        train, below = self.sides["train"], self.frozen
        task = self._parsing(train, name="finetune", below=below, states=self.states)
        return tasks.finetuning(task, self.config.finetune, self.seq2seq.params, below)

    def _parsing(self, train: Sequence[Instance], **options: Any) -> Task:
        arguments = self.config, self.vocabularies, train, self._dev
        return tasks.parsing(*arguments, vectors=self.vectors, **options)

    def finish(self) -> dict[str, scoring.Metrics]:
        """Writes all that prediction needs, then the predictions, the metrics and the report."""
        assert self.seq2seq
        config, folder, data = self.config, self.folder, self.data
        parser = Parser(
            config, data.preprocessor, self.vocabularies, self.tagger, self.seq2seq, self.frozen
        )
        parser = guidance.guided(parser, data.splits, self.sides["train"], self.executor)
        folder.write(run_folder.VOCABULARIES, self.vocabularies.to_json())
        raw = linkers.for_raw_questions(data.preprocessor, data.splits["train"], config.data)
        folder.write(run_folder.PREPROCESSOR, raw.to_json())
        folder.write(run_folder.GUIDE, parser.guide.to_json())
        metrics = {}
        for side, examples in data.splits.items():
            folder.write(f"tagged/{side}.jsonl", map(vars, self.sides[side]))
            if side != "train":
                logger.info("Decoding %s", side)
                records, metrics[side] = scoring.evaluate(
                    parser, examples, executor=self.executor, skipped=data.skipped.get(side, 0)
                )
                predictions.write(folder, side, examples, records)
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
        executor = databases.executor(config.data, data.preprocessor.formalism)
        config = configs.complete(config, len(data.splits["train"]), hosts.json_of_first(earlier))
        configs.validate(config)
        hosts.check_same(configs.consequential(config) | {"the data": data.fingerprint})
        sides = data.instances()
        _warn_of_long_meanings(sides["train"], config.decode.max_length)
        vocabularies, vectors = _vocabularies(config, sides["train"])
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
        yield Run(config, folder, data, executor, vocabularies, sides, frozen, vectors)


def _warn_of_long_meanings(train: Sequence[Instance], limit: int) -> None:
    if (longest := max(len(instance.tokens) for instance in train)) > limit:
        logger.warning(
            "Training meanings have up to %d tokens, and decode.max_length is %d", longest, limit
        )


def _vocabularies(
    config: ConfigDict, train: Sequence[Instance]
) -> tuple[Vocabularies, np.ndarray | None]:
    data = config.data
    if not has_tables(data.corpus):
        return Vocabularies.of([*train, *mixing.separators(config.augment)]), None
    needed = repeated_words(train)
    words, vectors = pretrained.word_vectors(data.word_vectors, needed, data.word_vector_size)
    return TableVocabularies.with_words(words, train), vectors
