"""A run between its stages: what each one needs, and what it leaves for the next."""

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from typing import Self

import jax
from jaxtyping import PyTree

from data_pipeline.augment import mixing
from data_pipeline.batches import Instance, Preprocessor
from data_pipeline.corpora.audit import Seen
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.example import Example
from data_pipeline.execution import Executor, Schema
from semtag_jax.config import Settings
from semtag_jax.evaluation import predictions, report, scoring
from semtag_jax.families import Lessons, tagging
from semtag_jax.families.backend import Backend
from semtag_jax.prediction import Parser
from semtag_jax.prediction.guide import Guide
from semtag_jax.prediction.parse import Verdict
from semtag_jax.runs import folder as run_folder
from semtag_jax.runs import ranker_fitting as guidance
from semtag_jax.runs.folder import RunFolder
from semtag_jax.training import Task

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Run:
    """The data of a run, and the models that it has so far.

    Attributes:
        sides: The instances of each side, with tags after `with_tagger`.
        backend: The family, and the parameters that have been trained.
    """

    settings: Settings
    folder: RunFolder
    data: Dataset
    preprocessor: Preprocessor
    executor: Executor | None
    schema: Schema | None
    sides: Mapping[str, list[Instance]]
    backend: Backend

    def tagging(self) -> Task:
        return tagging.task(self.backend.family, self.sides["train"], self.sides.get("dev", []))

    def with_tagger(self, params: PyTree) -> Self:
        """Tags every side. Without parameters, every tag is null."""
        backend = dataclasses.replace(self.backend, tagger=jax.device_put(params))
        sides = {side: _tagged(backend, instances) for side, instances in self.sides.items()}
        return dataclasses.replace(self, backend=backend, sides=sides)

    def parsing(self) -> Task:
        """The parser learns from the real pairs, and from those that augmentation makes."""
        family, train = self.backend.family, self.sides["train"]
        lessons = Lessons(train, self.sides.get("dev", []), tagger=self.backend.tagger)
        if family.substitutes:
            return family.parsing(lessons)
        sources = train, self.preprocessor, self.settings.augment, self.settings.seed
        made = (
            mixing.synthesize(*sources),
            mixing.recombined_epochs(self.data.splits["train"], *sources),
        )
        synthetic, recombined = (
            _tagged(self.backend, list(filter(family.vocabularies.can_write, new))) for new in made
        )
        return family.parsing(lessons._replace(train=[*train, *synthetic], recombined=recombined))

    def finetuning(self) -> Task:
        """Goes on from the parser, on the real pairs alone."""
        lessons = Lessons(self.sides["train"], self.sides.get("dev", []), (), self.backend.tagger)
        return self.backend.family.finetuning(lessons, self.backend.parser)

    def with_parser(self, params: PyTree) -> Self:
        backend = dataclasses.replace(self.backend, parser=jax.device_put(params))
        return dataclasses.replace(self, backend=backend)

    def finish(self) -> dict[str, scoring.Metrics]:
        """Writes all that prediction needs, then the predictions, the metrics and the report."""
        folder, data = self.folder, self.data
        parser, parsed = self._guided(data.splits.get("dev", []))
        seen = self._save(parser.guide)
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
                    parsed=parsed,
                )
                predictions.write(folder, side, examples, judged)
        folder.write(run_folder.METRICS, metrics)
        report.write(folder.path, parser=parser)
        return metrics

    def finish_like(self, scored: Self) -> None:
        """Writes all that prediction needs, for a run that has trained on every pair.

        No pair is left to weigh the evidence on. So it takes the weights that suit `scored`, the
        same run without some pairs, on those pairs.
        """
        held_out = [pair for side in scored.data.set_aside for pair in scored.data.splits[side]]
        guide, weighed = self._guided([])[0].guide, scored._guided(held_out)[0].guide
        self._save(guide.with_weights_of(weighed))

    def _guided(self, dev: Sequence[Example]) -> tuple[Parser, dict[Example, Verdict]]:
        parser = Parser(self.settings, self.preprocessor, self.backend)
        return guidance.guided(parser, dev, self.sides["train"], self.schema)

    def _save(self, guide: Guide) -> Seen:
        seen = Seen.of(self.data.splits["train"], self.preprocessor.formalism)
        self.folder.write(run_folder.SEEN, seen.to_json())
        self.folder.write(run_folder.GUIDE, guide.to_json())
        preprocessor = self.data.with_linker(self.preprocessor)
        self.folder.write(run_folder.PREPROCESSOR, preprocessor.to_json())
        return seen


def _tagged(backend: Backend, instances: Sequence[Instance]) -> list[Instance]:
    family, distinct = backend.family, list(dict.fromkeys(instances))
    found = tagging.tagged(family, distinct, tagging.log_probs(family, backend.tagger, distinct))
    return list(map(dict(zip(distinct, found, strict=True)).__getitem__, instances))
