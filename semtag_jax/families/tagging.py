"""The tagger of any family: Algorithm 1 trains it, and Eq. 18 tags with it."""

import dataclasses
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline.batches import PAD, Instance
from semtag_jax import em
from semtag_jax.families.family import Family
from semtag_jax.layers import inference, word_dropout
from semtag_jax.training import Task


def task(family: Family, train: Sequence[Instance], dev: Sequence[Instance]) -> Task:
    """Soft EM, then hard EM. Dev scores the F1 of each example's symbol set."""
    settings, model = family.settings.tagger, family.tagger
    rows = list(map(family.vocabularies.tagger_row, train))
    rows = word_dropout.with_rates(rows, rows, settings.word_dropout)

    def example_loss(log_probs: Array, row: dict[str, Array], step: Array) -> Array:
        soft = posterior(log_probs, row)
        hard = em.harden(soft, threshold=settings.threshold, word_mask=row["words"] != PAD)
        alignment = jnp.where(step < settings.soft_steps, soft, hard)
        return em.loss(log_probs, row["symbols"], alignment, null_id=PAD)

    def loss(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
        outputs = word_dropout.apply(model, params, batch, key)
        return jax.vmap(example_loss, (0, 0, None))(outputs, batch, step)

    def score(params: PyTree) -> float:
        found = tagged(family, dev, log_probs(family, params, dev))
        pairs = [(set(instance.tags) - {None}, set(instance.symbols)) for instance in found]
        return float(np.mean([1 - len(a ^ b) / max(len(a) + len(b), 1) for a, b in pairs]))

    return family.task("tagger", model, rows, loss, score if dev else None)


def posterior(log_probs: Array, row: dict[str, Array]) -> Array:
    """Eq. 11, for one padded `Vocabularies.tagger_row`."""
    masks = {"word_mask": row["words"] != PAD, "symbol_mask": row["symbols"] != PAD}
    return em.posterior(log_probs, row["symbols"], null_id=PAD, links=row["links"], **masks)


def log_probs(
    family: Family,
    params: PyTree,
    instances: Sequence[Instance],
    batch_size: int = inference.BATCH_SIZE,
) -> list[np.ndarray] | None:
    """Returns log p(z_i | x), [n, tags], for each instance, or None if there is no tagger."""
    if params is None:
        return None
    rows = list(map(family.vocabularies.tagger_input, instances))
    padded = inference.apply(family.tagger, params, rows, batch_size=batch_size)
    return [own[: len(instance.words)] for instance, own in zip(instances, padded, strict=True)]


def tagged(
    family: Family, instances: Sequence[Instance], scores: Sequence[np.ndarray] | None
) -> list[Instance]:
    """Gives each word its most probable tag, or null if there are no scores."""
    nulls = ((None,) * len(instance.words) for instance in instances)
    tags = nulls if scores is None else map(family.vocabularies.best_tags, scores, instances)
    return [dataclasses.replace(i, tags=own) for i, own in zip(instances, tags, strict=True)]
