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
import os

X = eval(f"dict({os.environ.get('X', '')})")
# What may fill a slot. Slots with the same filler share the weights of `SharedScores`.
FILLERS = ("text", "mention", "frame", "choice", "true", "false")
_WINDOW = 2
# Adam moves every weight at one pace. These few must go further than the rest in a short run.
_SHARED_PACE, _SENTENCE_PACE = X.get("pace", 8.0), 8.0


class SpanScores(NamedTuple):
    """What `SpanParser` makes of a batch. The last two are None without shared features.

    Attributes:
        labels: The log-probability of each label for the whole utterance.
        spans: For each word and slot, the scores of starting, being in and ending a span.
        constants: The score of each slot as a constant of the frame.
        supports: How much each word speaks for each slot as a constant.
        cuts: The log-odds that a new request starts at each word, if a conjunction is before it.
    """

    labels: Float[Array, "*b labels"]
    spans: Float[Array, "*b n 3 slots"]
    constants: Float[Array, "*b slots"]
    supports: Float[Array, "*b n slots"] | None = None
    cuts: Float[Array, "*b n"] | None = None


class SharedScores(nn.Module):
    """Scores every slot with the same few weights, so that each pair teaches all of them.

    Attributes:
        num_names: One more than the number of names that words are compared with.
        names: For each slot, the numbers of its role, its description and its value among those.
        fillers: The place of each slot's filler in `FILLERS`.
        kinds: For each slot that reads a mention, the number of its kind.
    """

    num_names: int
    names: tuple[tuple[int, int, int], ...]
    fillers: tuple[int, ...]
    kinds: tuple[int, ...]

    @nn.compact
    def __call__(self, batch: dict[str, Array]) -> Float[Array, "b n 4 slots"]:
        """Returns the scores of starting, being in and ending a span, and of saying a constant."""
        size, length, _ = batch["like_names"].shape
        likeness = jnp.zeros((size, length, self.num_names, batch["likeness"].shape[-1]))
        rows, words = np.ogrid[:size, :length]
        places = rows[..., None], words[..., None], batch["like_names"]
        likeness = likeness.at[places].add(batch["likeness"].astype(float))
        # A role's name mostly stands beside its value, as "floor" does in "on floor 2".
        padded = jnp.pad(likeness, ((0, 0), (_WINDOW, _WINDOW), (0, 0), (0, 0)))
        nearby = jnp.concatenate([padded[:, at : at + length] for at in range(2 * _WINDOW + 1)], -1)

        features = [nearby[:, :, names] for names in np.array(self.names).T]
        features.append(batch["mentions"][:, :, np.array(self.kinds)] - 1.0)
        features.append(jnp.ones((*features[0].shape[:-1], 1)))
        stacked = jnp.concatenate(features, axis=-1)
        learned = self.param("weights", nn.initializers.zeros, (len(FILLERS), stacked.shape[-1], 4))
        weights = _first_guess(learned.shape, likeness.shape[-1]) + _SHARED_PACE * learned
        return jnp.einsum("bnsf,sfk->bnks", stacked, weights[np.array(self.fillers)])


def _first_guess(shape: tuple[int, ...], measures: int) -> np.ndarray:
    """Returns weights by which a number lies on a mention, and a word asks for its namesake."""
    weights = np.zeros(shape, np.float32)
    weights[FILLERS.index("mention"), -4:-1, :3] = 3 * np.eye(3)
    value_at_the_word = (2 * (2 * _WINDOW + 1) + _WINDOW) * measures
    for filler in ("choice", "true"):
        by_measure = weights[FILLERS.index(filler), value_at_the_word:][:measures]
        by_measure[:, 1] = by_measure[:, 3] = X.get("guess", 4)
    weights[:, -1, 0], weights[:, -1, 3] = -2, -X.get("bias", 6)
    return weights


class SpanParser(nn.Module):
    """A BiLSTM over words and their spellings, and a layer that is told which frame is meant.

    Attributes:
        roots: Whether each label can be a whole meaning.
        slots: Each slot as the numbers of what it shares with others, such as its role.
        pretrained: The layers of a pretrained encoder that are tuned.
        shared: With this, the model also reads what `SharedInputs` makes.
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
    shared: SharedScores | None = None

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
        if "summary" in batch:
            logits = X.get("neural", 1) * logits + self._from_the_sentence(batch["summary"][:, 0])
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
        if not self.shared:
            spans = jnp.einsum("bnd,skd->bnks", hidden, weights[:, :3])
            return SpanScores(labels, spans, _pooled(hidden, inside) @ weights[:, 3].T)

        scores = jnp.einsum("bnd,skd->bnks", hidden, weights) + self.shared(batch)
        # No pair says which word asks for a constant, so that is summed out, as in the paper's EM.
        supports = jnp.where(inside[..., None], scores[:, :, 3], IMPOSSIBLE)
        cuts = nn.Dense(1, name="cuts")(states)[..., 0]
        return SpanScores(labels, scores[:, :, :3], nn.logsumexp(supports, 1), supports, cuts)

    def _from_the_sentence(self, summary: Float[Array, "b d"]) -> Float[Array, "b labels"]:
        """Logistic regression on a frozen encoder, which is hard to beat with few pairs."""
        summary = summary.astype(float) * Dropout(X.get("sdrop", 0.1))(*summary.shape)
        zeros = nn.initializers.zeros
        dense = nn.Dense(len(self.roots), use_bias=False, kernel_init=zeros, name="sentence")
        return dense(X.get("ls", _SENTENCE_PACE) * summary)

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
        if self.shared:
            inputs.append(batch["mentions"].reshape(*mask.shape, -1).swapaxes(0, 1).astype(float))
        if "vectors" in batch:
            vectors = X.get("scale", 0.3) * batch["vectors"].swapaxes(0, 1).astype(float)
            vectors *= drop.over(vectors.shape)
            inputs.append(nn.Dense(self.size, name="vectors")(vectors))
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
    """Returns −log p of a training row: its label if it is a root, its arguments and its cuts."""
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
    of_arguments = log_partition(spans) - gold + total - chosen
    if scores.cuts is None:
        return of_arguments - label
    of_cuts = jnp.sum(nn.softplus(-row["cuts"] * scores.cuts), where=row["cuts"] != 0)
    return of_arguments + of_cuts - label
