"""Hides rare words in training, so that the unknown word has a trained embedding."""

from collections.abc import Sequence
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline.batches import UNKNOWN, Arrays


def with_rates(rows: Sequence[Arrays], counted: Sequence[Arrays], strength: float) -> list[Arrays]:
    """Adds to each row the rate at which its words are hidden: α / (α + c) if seen c times."""
    size = max(row["words"].max() for row in rows) + 1
    counts = np.bincount(np.concatenate([row["words"] for row in counted]), minlength=size)
    rates = (strength / (strength + counts.clip(1))).astype(np.float32)
    return [{**row, "drop_rates": rates[row["words"]]} for row in rows]


def apply(model: nn.Module, params: PyTree, batch: dict[str, Array], key: Array) -> Any:
    """Applies a model as in training: with rare words hidden, and with its own dropout on."""
    word_key, key = jax.random.split(key)
    words = jnp.where(jax.random.bernoulli(word_key, batch["drop_rates"]), UNKNOWN, batch["words"])
    return model.apply(params, {**batch, "words": words}, rngs={"dropout": key})
