"""Applies the tagger of any family: Eq. 11 for a pair, and Eq. 18 for a question."""

import dataclasses
from collections.abc import Sequence

import flax.linen as nn
import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline.batches import PAD, Instance, Vocabularies
from semtag_jax import em
from semtag_jax.config import Settings
from semtag_jax.layers import inference, sizes
from semtag_jax.layers.tagger import Tagger


def bilstm(settings: Settings, vocabularies: Vocabularies) -> Tagger:
    """Returns the paper's tagger, which maps `Vocabularies.tagger_input` to log p(z_i | x)."""
    words, tags, tagger = vocabularies.words, vocabularies.symbols, settings.tagger
    return Tagger(len(words), len(tags), tagger.size, tagger.layers, tagger.dropout)


def posterior(log_probs: Array, row: dict[str, Array]) -> Array:
    """Eq. 11, for one padded `Vocabularies.tagger_row`."""
    masks = {"word_mask": row["words"] != PAD, "symbol_mask": row["symbols"] != PAD}
    return em.posterior(log_probs, row["symbols"], null_id=PAD, links=row["links"], **masks)


@dataclasses.dataclass(frozen=True)
class Tagging:
    """A tagger with its parameters. In a run without a tagger they are None, and all tags null."""

    model: nn.Module
    vocabularies: Vocabularies
    params: PyTree

    def __call__(self, instances: Sequence[Instance]) -> list[Instance]:
        """Returns the instances with their tags. One that is repeated is tagged once."""
        distinct = list(dict.fromkeys(instances))
        tagged = dict(zip(distinct, self.tagged(distinct, self.log_probs(distinct)), strict=True))
        return [tagged[instance] for instance in instances]

    def log_probs(
        self, instances: Sequence[Instance], batch_size: int = sizes.BATCH_SIZE
    ) -> list[np.ndarray] | None:
        """Returns log p(z_i | x) as [words, tags] for each instance, if there is a tagger."""
        if self.params is None:
            return None
        rows = [self.vocabularies.tagger_input(instance) for instance in instances]
        padded = inference.apply(self.model, self.params, rows, batch_size=batch_size)
        return [scores[: len(i.words)] for i, scores in zip(instances, padded, strict=True)]

    def tagged(
        self, instances: Sequence[Instance], log_probs: Sequence[np.ndarray] | None
    ) -> list[Instance]:
        """Gives each word its most probable tag."""
        if log_probs is None:
            return [dataclasses.replace(i, tags=(None,) * len(i.words)) for i in instances]
        return [
            dataclasses.replace(instance, tags=self.vocabularies.best_tags(scores, instance))
            for instance, scores in zip(instances, log_probs, strict=True)
        ]
