"""A run between its stages: what each one needs, and what it leaves for the next."""

import dataclasses
import logging
from collections.abc import Mapping
from typing import NamedTuple, Self

import jax
from jaxtyping import PyTree

from data_pipeline.batches import Instance, Preprocessor
from data_pipeline.corpora.audit import Seen
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.execution import Executor
from data_pipeline.schemas import Schema
from semtag_jax import heartbeat
from semtag_jax.config import Settings
from semtag_jax.evaluation import predictions, scoring
from semtag_jax.families import FAMILIES
from semtag_jax.families.family import Family, TrainingData
from semtag_jax.families.tagging import Tagging
from semtag_jax.prediction import Parser
from semtag_jax.prediction.ranker_models import RankerModels
from semtag_jax.runs import ranker_fitting
from semtag_jax.runs.folder import METRICS, PREPROCESSOR, RANKER, SEEN, RunFolder
from semtag_jax.training import Task

logger = logging.getLogger(__name__)


class Finished(NamedTuple):
    """What scoring a run gives.

    Attributes:
        metrics: Those of each held-out side.
        for_refit: With `data.refit`, ranker models whose weights suit all the pairs set aside.
        parser: The one that was scored.
    """

    metrics: dict[str, scoring.Metrics]
    for_refit: RankerModels
    parser: Parser


@dataclasses.dataclass(frozen=True)
class Run:
    """The data of a run, and its family. The training loop writes each model to the folder.

    Attributes:
        executor: Runs meanings, if there is a database that the gold ones work on.
        schema: That database's tables, if the gold queries fit them.
        sides: The instances of each side, with tags after `with_tagger`.
        tagger: The tagger's parameters after `with_tagger`, if the run has one.
    """

    settings: Settings
    folder: RunFolder
    data: Dataset
    preprocessor: Preprocessor
    executor: Executor | None
    schema: Schema | None
    sides: Mapping[str, list[Instance]]
    family: Family
    tagger: PyTree = None

    def tagger_task(self) -> Task:
        return self.family.tagger_task(self.sides["train"], self.sides.get("dev", []))

    @heartbeat.stage("tagging the pairs")
    def with_tagger(self, params: PyTree) -> Self:
        """Tags every side. Without parameters, every tag is null."""
        run = dataclasses.replace(self, tagger=jax.device_put(params))
        sides = {side: run._tagging()(instances) for side, instances in self.sides.items()}
        return dataclasses.replace(run, sides=sides)

    @heartbeat.stage("preparing the parser's rows")
    def parser_task(self, stage: str = "parser", start: PyTree = None) -> Task:
        """The stage "finetune" starts from the parameters that "parser" ended with."""
        train, dev, examples = (
            self.sides["train"],
            self.sides.get("dev", []),
            self.data.splits["train"],
        )
        return self.family.parser_task(
            TrainingData(train, dev, stage, start, examples, self._tagging())
        )

    @heartbeat.stage("parsing the held-out pairs")
    def finish(self) -> Finished:
        """Writes all that prediction needs, then the predictions and the metrics."""
        folder, data = self.folder, self.data
        fitter = ranker_fitting.RankerFitter(self._parser())
        parser = for_refit = fitter.fitted(data.splits.get("dev", []))
        if self.settings.data.refit:
            for_refit = fitter.fitted([p for side in data.set_aside for p in data.splits[side]])
        guesses, seen = fitter.guesses(parser), self._save(parser.ranker_models)
        metrics = {}
        for side, examples in data.splits.items():
            folder.write(f"tagged/{side}.jsonl", map(Instance.to_json, self.sides[side]))
            if side != "train":
                logger.info("Decoding %s", side)
                judged, metrics[side] = scoring.evaluate(
                    parser,
                    examples,
                    executor=self.executor,
                    skipped=data.skipped.get(side, 0),
                    seen=seen,
                    guesses=guesses,
                )
                predictions.write(folder, side, examples, judged)
        learned_from = data.rejoined() if self.settings.data.refit else data
        predictions.write_training_pairs(folder, learned_from.splits["train"])
        folder.write(METRICS, metrics)
        return Finished(metrics, for_refit.ranker_models, parser)

    @heartbeat.stage("saving the final parser")
    def finish_like(self, scored: Finished) -> None:
        """Writes all that prediction needs, for a run that has trained on every pair.

        No pair is left to weigh the evidence on. So it takes the weights that suit `scored`, the
        same run without some pairs, on those pairs.
        """
        self._save(self._ranker_models().with_weights_of(scored.for_refit))

    def parser_like(self, fitted: RankerModels) -> Parser:
        """Returns what was trained, weighing the evidence as another run's ranker does."""
        parser = self._parser()
        return dataclasses.replace(
            parser, ranker_models=parser.ranker_models.with_weights_of(fitted)
        )

    def _tagging(self) -> Tagging:
        return Tagging(self.family.tagger(), self.family.vocabularies, self.tagger)

    def _parser(self) -> Parser:
        """Loads what was trained, as a user will."""
        predictor_class = FAMILIES[self.settings.parser.family].predictor_class()
        predictor = predictor_class.load(self.settings, self.folder)
        return Parser(self.settings, self.preprocessor, [predictor], self._ranker_models())

    def _ranker_models(self) -> RankerModels:
        train = self.sides["train"]
        return ranker_fitting.learned(
            self.settings.decode, self.preprocessor, train, self.schema, self.executor
        )

    def _save(self, models: RankerModels) -> Seen:
        seen = Seen.of(self.data.splits["train"], self.preprocessor.formalism)
        self.folder.write(SEEN, seen.to_json())
        self.folder.write(RANKER, models.to_json())
        self.folder.write(PREPROCESSOR, self.data.with_linker(self.preprocessor).to_json())
        return seen
