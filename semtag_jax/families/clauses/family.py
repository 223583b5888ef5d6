"""Trains the clauses parser: each pair's query must outscore its rivals."""

import dataclasses
import logging
from collections.abc import Sequence
from typing import Self

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, PyTree

from data_pipeline import InputError, saving
from data_pipeline.batches import Arrays, Instance, Preprocessor, Vocabularies
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.formalisms import Sql
from semtag_jax.config import Settings
from semtag_jax.encoders.sentences import SentenceEncoder
from semtag_jax.families import tasks
from semtag_jax.families.clauses import learning, model, priors, rivals, suitability
from semtag_jax.families.clauses.knowledge import Interpreter, Knowledge
from semtag_jax.families.clauses.learning import DerivedPair, SqlPair
from semtag_jax.families.clauses.settings import ClauseSettings
from semtag_jax.families.clauses.word_vectors import WordCosines
from semtag_jax.families.family import Family, TrainingData, saved_by
from semtag_jax.runs.folder import VOCABULARIES, RunFolder
from semtag_jax.training import Task

# The variance of each group of weights around its prior.
_VARIANCES = {
    "likeness": 1.0,
    "likeness_by_role": 0.5,
    "contexts": 0.5,
    "distances": 0.5,
    "features": 1.0,
}

logger = logging.getLogger(__name__)


class _Shifts(nn.Module):
    """How far each weight has moved from its prior."""

    shapes: tuple[tuple[str, tuple[int, ...]], ...]

    @nn.compact
    def __call__(self, batch: Arrays) -> dict[str, Array]:
        return {name: self.param(name, nn.initializers.zeros, shape) for name, shape in self.shapes}


@dataclasses.dataclass(frozen=True, eq=False)
class ClauseFamily(Family):
    """The family for SQL on one database.

    Attributes:
        interpreter: Has all that is learned without gradients.
        pairs: The training pairs that clauses can express.
        encoder: Any encoder, which stays frozen.
    """

    settings_class = ClauseSettings

    interpreter: Interpreter
    pairs: Sequence[DerivedPair]
    encoder: SentenceEncoder | None

    @classmethod
    def suits(cls, data: Dataset) -> str | None:
        return suitability.reason(data)

    @classmethod
    def fit(
        cls,
        settings: Settings,
        train: Sequence[Instance],
        preprocessor: Preprocessor,
        resumed: RunFolder | None = None,
    ) -> Self:
        if not (isinstance(formalism := preprocessor.formalism, Sql) and settings.data.database):
            raise InputError(
                "the clauses family needs SQL meanings, and their SQLite file in data.database. "
                "Set that key, or leave parser.family unset."
            )
        if settings.finetune.steps:
            raise InputError("the clauses family keeps its encoder frozen. Set finetune.steps=0.")
        vocabularies = Vocabularies.of(train)
        name = settings.parser.pretrained
        encoder = SentenceEncoder.for_training(name, resumed) if name else None
        pairs = [SqlPair(i.copies, i.situation.now, formalism.write(i.tokens)) for i in train]
        derived = learning.derive(
            pairs, formalism, settings.data.database, WordCosines(encoder) if encoder else None
        )
        if not derived.pairs:
            raise InputError(f"{derived.shortfall} Set parser.family=seq2seq.")
        if derived.obstacles:
            logger.warning("%s Such pairs are left out.", derived.shortfall)
        interpreter, derived_pairs = learning.with_words(derived.interpreter, derived.pairs)

        # A run keeps the features that its checkpoints fit, whatever this release would learn.
        if saved := saved_by(resumed):
            earlier = saving.from_json(saved["knowledge"], Knowledge)
            interpreter = interpreter.knowing(contexts=earlier.contexts, features=earlier.features)
        return cls(settings, vocabularies, interpreter, derived_pairs, encoder)

    def save(self, folder: RunFolder) -> None:
        saved = {
            "formalism": self.interpreter.formalism.to_json(),
            "knowledge": saving.to_json(self.interpreter.knowledge),
            "priors": {name: array.tolist() for name, array in self._priors().items()},
        }
        folder.write(VOCABULARIES, self.vocabularies.to_json() | saved)
        if self.encoder:
            self.encoder.save(folder)

    def parser_task(self, data: TrainingData) -> Task:
        """Returns the task of maximising p(query | question) p(weights), with a normal prior."""
        start, count = self._priors(), len(self.pairs)
        rows = rivals.training_rows(self.interpreter, self.pairs, start)

        def loss(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
            shifts = params["params"]
            weights = {name: start[name] + shift for name, shift in shifts.items()}
            scores = jax.vmap(lambda row: model.query_scores(weights, row, jnp))(batch)
            total = jax.nn.logsumexp(scores, axis=1, where=batch["query_options"].any(axis=2))
            penalty = sum(jnp.sum(shifts[name] ** 2) / (2 * v) for name, v in _VARIANCES.items())
            return total - scores[:, 0] + penalty / count

        module = _Shifts(tuple((name, array.shape) for name, array in start.items()))
        return tasks.make(self.settings, data.stage, module, rows, loss)

    def _priors(self) -> Arrays:
        knowledge = self.interpreter.knowledge
        return priors.weights(knowledge.contexts, knowledge.features)
