"""Scores an utterance's label, and for any frame the spans and constants that are its arguments."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float

from data_pipeline.batches import PAD
from semtag_jax.encoders.layers import WordVectors
from semtag_jax.layers.blocks import BiLSTM, Dropout, embedding_init

IMPOSSIBLE = -1e4


class SpanScores(NamedTuple):
    """What `SpanParser` makes of a batch.

    Attributes:
        labels: The log-probability of each label for the whole utterance.
        spans: For each word and slot, the scores of starting, being in and ending a span.
        constants: The score of each slot as a constant of the frame.
    """

    labels: Float[Array, "*b labels"]
    spans: Float[Array, "*b n 3 slots"]
    constants: Float[Array, "*b slots"]


class SpanParser(nn.Module):
    """A BiLSTM over words and their spellings, and a layer that is told which frame is meant.

    Attributes:
        roots: Whether each label can be a whole meaning.
        slots: Each slot as the numbers of what it shares with others, such as its role.
    """

    num_words: int
    num_features: int
    roots: tuple[bool, ...]
    slots: tuple[tuple[int, ...], ...]
    size: int
    layers: int = 1
    dropout: float = 0.0
    embedding_dropout: float = 0.0
    pretrained: WordVectors | None = None

    @nn.compact
    def __call__(self, batch: dict[str, Array]) -> SpanScores:
        """Scores the labels of each utterance, and the arguments of one frame in it.

        `batch["frame"]` marks that frame: it is 1 + the label's number on the frame's words, and 0
        elsewhere. A row of −1 asks for the likeliest label, on the whole utterance.
        """
        mask, drop = batch["words"] != PAD, Dropout(self.dropout)
        states = self._encode(batch, mask)
        summary = _pooled(nn.relu(nn.Dense(self.size)(states)), mask)
        logits = nn.Dense(len(self.roots))(summary * drop(*summary.shape))
        labels = nn.log_softmax(jnp.where(np.array(self.roots), logits, IMPOSSIBLE))

        frame = jnp.where(batch["frame"] < 0, 1 + labels.argmax(-1, keepdims=True), batch["frame"])
        inside = frame > 0
        padded = jnp.pad(inside, ((0, 0), (1, 1)))
        previous_is_inside, next_is_inside = padded[:, :-2], padded[:, 2:]
        is_nested = inside & ~(inside == mask).all(1)[:, None]
        edges = jnp.stack([previous_is_inside, next_is_inside, is_nested])
        frame_vectors = self._table("frames", 1 + len(self.roots), self.size)[frame]
        frame_vectors += nn.Dense(self.size)(edges.transpose(1, 2, 0).astype(float))
        hidden = nn.relu(nn.Dense(self.size)(states) + frame_vectors)
        hidden *= drop.over(hidden.shape, 1)

        slots = np.array(self.slots)
        # Four vectors score a slot: starting a span, being in it, ending it, and as a constant.
        shared = self.param("slots", nn.initializers.zeros, (slots.max() + 1, 4, self.size))
        weights = shared[slots].sum(axis=1)
        spans = jnp.einsum("bnd,skd->bnks", hidden, weights[:, :3])
        return SpanScores(labels, spans, _pooled(hidden, inside) @ weights[:, 3].T)

    def _encode(self, batch: dict[str, Array], mask: Bool[Array, "b n"]) -> Float[Array, "b n d"]:
        width, drop = self.size // 2, Dropout(self.embedding_dropout)
        words = self._table("words", self.num_words, width)[batch["words"].T]
        spelled = self._table("features", self.num_features, width)[
            batch["features"].swapaxes(0, 1)
        ]
        inputs = [words + spelled.sum(axis=2)]
        inputs[0] *= drop(*words.shape)
        if self.pretrained:
            inputs.append(self.pretrained(batch["states"], batch["owners"], len(words)))
        states = inputs
        for _ in range(self.layers):
            outputs = BiLSTM(width)(states, mask.T)
            states = [outputs * Dropout(self.dropout).over(outputs.shape)]
        return jnp.concatenate([*states, *inputs], axis=-1).swapaxes(0, 1)

    def _table(self, name: str, *shape: int) -> Array:
        return self.param(name, embedding_init, shape)


def _pooled(states: Float[Array, "b n d"], mask: Bool[Array, "b n"]) -> Float[Array, "b d"]:
    return jnp.max(states * mask[..., None], axis=1)


def log_partition(spans: Float[Array, "n 3 slots"]) -> Float[Array, ""]:
    """Returns log Σ exp(score) over all sets of labelled spans that do not overlap.

    A set scores the sum over its spans (i, j, s) of start_is + Σ_{i ≤ k ≤ j} in_ks + end_js.
    """

    def step(state: tuple[Array, Array], word: Array) -> tuple[tuple[Array, Array], None]:
        (closed, opened), (start, inside, end) = state, word
        opened = jnp.logaddexp(opened, closed + start) + inside
        return (jnp.logaddexp(closed, nn.logsumexp(opened + end)), opened), None

    nothing = jnp.zeros(()), jnp.full(spans.shape[-1], IMPOSSIBLE)
    return jax.lax.scan(step, nothing, spans)[0][0]


def loss(scores: SpanScores, row: dict[str, Array]) -> Float[Array, ""]:
    """Returns −log p of a training row: its label if it is a root, and its arguments."""
    label = row["is_root"][0] * scores.labels[row["frame"].max() - 1]

    possible = (row["frame"] != PAD)[:, None, None] & (row["slots"] != PAD)
    spans = jnp.where(possible, scores.spans[..., row["slots"]], IMPOSSIBLE)
    gold = jnp.sum(spans, where=possible & (row["gold"][..., None] == row["slots"]))

    # The constants of a role compete with each other, and with its absence, which scores 0.
    logits = jnp.where(row["constants"] != PAD, scores.constants[row["constants"]], IMPOSSIBLE)
    rivals = (row["constant_roles"][:, None] == row["constant_roles"]) & (row["constants"] != PAD)
    totals = nn.softplus(nn.logsumexp(jnp.where(rivals, logits, IMPOSSIBLE), axis=1))
    # Each constant carries its role's normaliser, so dividing counts that once for each role.
    total = jnp.sum(totals / rivals.sum(axis=1).clip(1), where=row["constants"] != PAD)
    chosen = jnp.sum(logits, where=row["gold_constants"] > 0)
    return log_partition(spans) - gold + total - chosen - label
