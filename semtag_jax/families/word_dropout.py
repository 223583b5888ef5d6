"""Hides rare words in training, so that the unknown word has a trained embedding."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from data_pipeline.batches import UNKNOWN, Arrays


def with_rates(rows: Sequence[Arrays], counted: Sequence[Arrays], strength: float) -> list[Arrays]:
    """A word seen c times is hidden with probability α / (α + c)."""
    size = max(row["words"].max() for row in rows) + 1
    counts = np.bincount(np.concatenate([row["words"] for row in counted]), minlength=size)
    rates = (strength / (strength + counts.clip(1))).astype(np.float32)
    return [{**row, "drop_rates": rates[row["words"]]} for row in rows]


def drop(key: Array, batch: dict[str, Array]) -> dict[str, Array]:
    dropped = jax.random.bernoulli(key, batch["drop_rates"])
    return {**batch, "words": jnp.where(dropped, UNKNOWN, batch["words"])}
