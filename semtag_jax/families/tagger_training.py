"""Trains the tagger of any family, by the paper's Algorithm 1."""

from collections.abc import Sequence

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline.batches import PAD, Arrays, Instance, Vocabularies
from semtag_jax import em
from semtag_jax.config import Settings
from semtag_jax.families import tagging, tasks
from semtag_jax.layers import word_dropout
from semtag_jax.training import Task


def task(
    settings: Settings,
    model: nn.Module,
    vocabularies: Vocabularies,
    train: Sequence[Instance],
    dev: Sequence[Instance],
    constants: Arrays | None = None,
) -> Task:
    """Soft EM, then hard EM. Dev scores the F1 of each example's set of symbols."""
    tagger = settings.tagger
    rows = [vocabularies.tagger_row(instance) for instance in train]
    rows = word_dropout.with_rates(rows, rows, tagger.word_dropout)

    def example_loss(log_probs: Array, row: dict[str, Array], step: Array) -> Array:
        soft = tagging.posterior(log_probs, row)
        hard = em.harden(soft, threshold=tagger.threshold, word_mask=row["words"] != PAD)
        alignment = jnp.where(step < tagger.soft_steps, soft, hard)
        return em.loss(log_probs, row["symbols"], alignment, null_id=PAD)

    def loss(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
        log_probs = word_dropout.apply(model, params, batch, key)
        return jax.vmap(example_loss, (0, 0, None))(log_probs, batch, step)

    def score(params: PyTree) -> float:
        tagged = tagging.Tagging(model, vocabularies, params)(dev)
        return float(np.mean([_f1(set(i.tags) - {None}, set(i.symbols)) for i in tagged]))

    return tasks.make(
        settings, "tagger", model, rows, loss, score if dev else None, constants=constants
    )


def _f1(tags: set[str | None], symbols: set[str]) -> float:
    return 1 - len(tags ^ symbols) / max(len(tags) + len(symbols), 1)
