"""Trains the grammar parser: induces its rules, and learns which of them suit each gap."""

import dataclasses
import logging
from collections.abc import Sequence
from typing import Self

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline import InputError, saving
from data_pipeline.batches import Arrays, Instance, Preprocessor, Vocabularies, stack
from data_pipeline.corpora.dataset import Dataset
from semtag_jax.config import Settings
from semtag_jax.families import tasks
from semtag_jax.families.family import Family, TrainingData, saved_by
from semtag_jax.families.grammar import learning, model, suitability
from semtag_jax.families.grammar.grammar import InducedGrammar
from semtag_jax.families.grammar.rules import RuleTree
from semtag_jax.families.grammar.settings import GrammarSettings
from semtag_jax.runs.folder import VOCABULARIES, RunFolder
from semtag_jax.training import Task

logger = logging.getLogger(__name__)


class _Logits(nn.Module):
    """The parameters of `model`. They start at random, or the latent states would stay alike."""

    places: int
    rules: int

    @nn.compact
    def __call__(self, batch: Arrays) -> dict[str, Array]:
        shapes, normal = model.shapes(self.places, self.rules), nn.initializers.normal(1.0)
        return {name: self.param(name, normal, shape) for name, shape in shapes.items()}


@dataclasses.dataclass(frozen=True, eq=False)
class GrammarFamily(Family):
    """The family for languages that a few rules describe.

    Attributes:
        grammar: The rules.
        forests: Some derivations of each training pair in a sample.
    """

    settings_class = GrammarSettings

    grammar: InducedGrammar
    forests: Sequence[Sequence[RuleTree]]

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
        # A run keeps the rules that its checkpoints fit, whatever this release would induce.
        saved = saved_by(resumed)
        grammar = (
            saving.from_json(saved["induced"], InducedGrammar) if saved else learning.induce(train)
        )
        forests = learning.forests(grammar, train)
        derived = list(filter(None, forests))
        if not derived:
            raise InputError(
                "no grammar for these pairs was found in the time that induction has. "
                "Leave out the `grammar` preset, and leave parser.family unset."
            )
        logger.log(
            logging.INFO if len(derived) == len(forests) else logging.WARNING,
            "%d rules derive %d of the %d training pairs that were tried",
            len(grammar.rules),
            len(derived),
            len(forests),
        )
        return cls(settings, Vocabularies.of(train), grammar, derived)

    def save(self, folder: RunFolder) -> None:
        induced = saving.to_json(self.grammar)
        folder.write(VOCABULARIES, self.vocabularies.to_json() | {"induced": induced})

    def parser_task(self, data: TrainingData) -> Task:
        """Returns the task of maximising each pair's likelihood, summed over its derivations."""

        def loss(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
            scores = model.scores(params["params"], jnp)[batch["places"], batch["rules"]]
            totals = scores.sum(axis=2, where=batch["used"])
            return -jax.nn.logsumexp(totals, axis=1, where=batch["used"][:, :, 0])

        module = _Logits(*self.grammar.shape)
        rows = [self._row(trees) for trees in self.forests]
        return tasks.make(self.settings, data.stage, module, rows, loss)

    def _row(self, trees: Sequence[RuleTree]) -> Arrays:
        """Returns a pair's choices as [derivations, rules], and the mask of its words."""
        derivations = []
        for tree in trees:
            places, rules = np.array(self.grammar.choices(tree), np.int32).T
            derivations.append(
                {"places": places, "rules": rules, "used": np.ones(len(rules), bool)}
            )
        return stack(derivations) | {"words": np.ones(trees[0].end, bool)}
