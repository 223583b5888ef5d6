"""Runs the model on a batch in JAX, and gives the loss of each row."""

import dataclasses

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, PyTree

from data_pipeline.batches import PAD, UNKNOWN
from semtag_jax.encoders.layers import WordVectors
from semtag_jax.families.spans.model import SpanModel
from semtag_jax.families.spans.parameters import IMPOSSIBLE, FrameScores
from semtag_jax.layers.noise import Noise


@dataclasses.dataclass(frozen=True, eq=False)
class SpanLoss:
    """The training loop's `Loss`. `tuned` has any layers of an encoder that are trained."""

    roots: Bool[np.ndarray, " labels"]
    dropout: float
    embedding_dropout: float
    tuned: WordVectors | None

    def __call__(self, params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
        """Returns −log p of each row: its label if it is a root, its arguments and its cuts."""
        noise, params = Noise(key), params["params"]
        is_hidden = noise.uniform(batch["words"].shape) < batch["drop_rates"]
        is_hidden &= batch["words"] != PAD
        batch = {**batch, "words": jnp.where(is_hidden, UNKNOWN, batch["words"])}
        if self.tuned:
            layers = {"params": params.get("pretrained", {})}
            vectors = self.tuned.apply(layers, batch["states"], batch["owners"], is_hidden.shape[1])
            batch["tuned"] = jnp.swapaxes(vectors, 0, 1)  # type: ignore[arg-type]
        model = SpanModel(noise.dropout, params, self.roots, self.dropout, self.embedding_dropout)

        states = model.states(batch)
        is_label = jnp.arange(len(self.roots)) == batch["frame"].max(axis=1, keepdims=True) - 1
        loss = -jnp.sum(model.labels(batch, states), axis=1, where=is_label & batch["is_root"])
        loss += jax.vmap(_of_arguments)(model.arguments(batch, states), batch)
        if (cuts := model.cuts(states)) is not None:
            loss += jnp.sum(nn.softplus(-batch["cuts"] * cuts), axis=1, where=batch["cuts"] != 0)
        return loss


def log_partition(spans: Float[Array, "n 3 slots"]) -> Float[Array, ""]:
    """Returns log Σ exp(score) over all sets of labelled spans that do not overlap.

    A set scores the sum over its spans (i, j, s) of start_is + Σ_{i ≤ k ≤ j} in_ks + end_js.
    """

    def step(state: tuple[Array, Array], word: Array) -> tuple[tuple[Array, Array], None]:
        (closed, opened), (start, inside, end) = state, word
        opened = jnp.logaddexp(opened, closed + start) + inside
        return (nn.logsumexp(jnp.append(opened + end, closed)), opened), None

    nothing = jnp.zeros(()), jnp.full(spans.shape[-1], IMPOSSIBLE)
    return jax.lax.scan(step, nothing, spans)[0][0]


def _of_arguments(scores: FrameScores, row: dict[str, Array]) -> Float[Array, ""]:
    is_slot, is_constant = row["slots"][:, 0] != PAD, row["constants"][:, 0] != PAD
    possible = (row["frame"] != PAD)[:, None, None] & is_slot
    spans = jnp.where(possible, scores.spans, IMPOSSIBLE)
    gold = jnp.sum(spans, where=possible & (row["gold"][..., None] == 1 + jnp.arange(len(is_slot))))

    # The constants of a role compete with each other, and with its absence, which scores 0.
    logits = jnp.where(is_constant, scores.constants, IMPOSSIBLE)
    roles = row["constants"][:, 1]
    rivals = (roles[:, None] == roles) & is_constant
    totals = nn.softplus(nn.logsumexp(jnp.where(rivals, logits, IMPOSSIBLE), axis=1))
    # Each constant carries its role's normaliser, so dividing counts that once for each role.
    total = jnp.sum(totals / rivals.sum(axis=1).clip(1), where=is_constant)
    chosen = jnp.sum(logits, where=row["gold_constants"])
    return log_partition(spans) - gold + total - chosen
