"""Scores an utterance's label, and for any frame the spans and constants that are its arguments.

This is the model that is trained. `scoring.py` computes the same in NumPy, to predict.
"""

import dataclasses
from collections.abc import Callable, Mapping, Sequence

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from data_pipeline.batches import PAD
from semtag_jax.families.spans import parameters
from semtag_jax.families.spans.parameters import (
    EDGES,
    FEATURE_PACE,
    FILLER,
    HIDDEN,
    IMPOSSIBLE,
    KEYS,
    KIND,
    LABEL_HIDDEN,
    LABEL_OUTPUT,
    NAMES,
    OWN_PACE,
    TRAIT_PACE,
    VECTOR_PACE,
    FrameScores,
    Params,
)
from semtag_jax.layers.blocks import BiLSTM

_SUMMARY_DROPOUT = 0.1
_SMALL_TABLE = 256

_Batch = Mapping[str, Array]


@dataclasses.dataclass(frozen=True, eq=False)
class SpanModel:
    """Each word's state, and on top of those a classifier and a semi-Markov CRF.

    `weights.initial` decides which layers there are, and the model uses those that it is given.

    Attributes:
        drop: Dropout. It takes an array, a rate, and whether one mask holds for all of a sequence.
        roots: Whether each label can be a whole meaning.
    """

    drop: Callable[[Array, float, bool], Array]
    params: Params
    roots: Bool[np.ndarray, " labels"]
    dropout: float = 0.0
    embedding_dropout: float = 0.0

    def states(self, row: _Batch) -> Float[Array, "*b n d"]:
        """Reads each word in its context, by BiLSTMs."""
        params, dropout = self.params, self.drop
        mask = row["words"] != PAD
        spelled = params["words"][row["words"]] + params["features"][row["features"]].sum(axis=-2)
        inputs = [dropout(spelled, self.embedding_dropout, False)]
        if "tuned" in row:
            inputs.append(dropout(row["tuned"], self.embedding_dropout, False))
        if "mentions" in row:
            inputs.append(self._traits(row))
        if "vectors" in row:
            vectors = VECTOR_PACE * row["vectors"].astype(np.float32)
            inputs.append(self._dense("vectors", dropout(vectors, self.embedding_dropout, False)))
        states = inputs
        for layer in parameters.bilstm_layers(params):
            states = [dropout(_bilstm(layer, states, mask), self.dropout, True)]
        return jnp.concatenate([*states, *inputs], axis=-1)

    def labels(self, row: _Batch, states: Array) -> Float[Array, "*b labels"]:
        """Returns the log-probability of each label for the whole utterance."""
        dropout = self.drop
        logits = jnp.zeros(())
        if LABEL_HIDDEN in self.params:
            hidden = jnp.maximum(self._dense(LABEL_HIDDEN, states), 0)
            pooled = (hidden * (row["words"] != PAD)[..., None]).max(axis=-2)
            logits += self._dense(LABEL_OUTPUT, dropout(pooled, self.dropout, False))
        if "summary" in row:
            summary = parameters.sentence_pace(self.params) * row["summary"][..., 0, :].astype(
                np.float32
            )
            logits += dropout(summary, _SUMMARY_DROPOUT, False) @ self.params["sentence"]
        logits = jnp.where(self.roots, logits, IMPOSSIBLE)
        return logits - self._logsumexp(logits, -1)[..., None]

    def cuts(self, states: Array) -> Float[Array, "*b n"] | None:
        """Returns the log-odds that a request starts at each word after a conjunction."""
        return self._dense("cuts", states)[..., 0] if "cuts" in self.params else None

    def arguments(self, row: _Batch, states: Array) -> FrameScores:
        """Scores `row["slots"]` and `row["constants"]` for the frame that `row["frame"]` marks.

        That is 1 + the label's number on the frame's words, and 0 elsewhere.
        """
        params, dropout = self.params, self.drop
        inside = (row["frame"] > 0)[..., None]
        is_whole = (inside[..., 0] == (row["words"] != PAD)).all(axis=-1)[..., None, None]
        edges = [self._shifted(inside, -1), self._shifted(inside, 1), inside & ~is_whole]
        frame = self._dense(EDGES, jnp.concatenate(edges, axis=-1).astype(np.float32))
        frame += self._rows_of("frames", row["frame"][..., None])
        hidden = jnp.maximum(self._dense(HIDDEN, states) + frame, 0)
        hidden = dropout(hidden, self.dropout, True)

        # Four vectors score a slot: starting a span, being in it, ending it, and as a constant.
        slots = jnp.concatenate([row["slots"], row["constants"]], axis=-2)
        count = row["slots"].shape[-2]
        weights = self._rows_of("slots", slots[..., KEYS])
        scores = _scored(hidden, weights)
        if "shared" in params:
            scores *= OWN_PACE
            traits = self._traits(row)
            nearby = jnp.concatenate([self._shifted(traits, by) for by in (-1, 0, 1)], axis=-1)
            scores += TRAIT_PACE * _scored(
                nearby, self._rows_of("traits", slots[..., FILLER, None])
            )
            shared = FEATURE_PACE * self._rows_of("shared", slots[..., FILLER, None])
            scores += (self._features(row, slots).swapaxes(-2, -3) @ shared).swapaxes(-2, -3)
            # No pair says which word asks for a constant, so that is summed out, as in EM.
            supports = jnp.where(inside, scores[..., count:, 3], IMPOSSIBLE)
            constants = self._logsumexp(supports, -2)
        else:
            pooled = (hidden * inside).max(axis=-2, keepdims=True)
            constants, supports = (pooled * weights[..., count:, 3, :]).sum(axis=-1), None
        return FrameScores(scores[..., :count, :3].swapaxes(-1, -2), constants, supports)

    def _traits(self, row: _Batch) -> Float[Array, "*b n traits"]:
        mentions = row["mentions"].reshape(*row["words"].shape, -1)
        return jnp.concatenate([row["traits"], mentions], axis=-1).astype(np.float32)

    def _features(self, row: _Batch, slots: Int[Array, "*b s 8"]) -> Float[Array, "*b n s f"]:
        """Returns what means the same for every slot, so that each pair teaches all of them.

        In order, these are 1; whether the word spells another value; whether a mention of the
        slot's kind fails to start at, cover and end at the word; and by each measure, how like the
        slot's value the word is, and how like its role or description the word, the two before it
        and the two after it are.
        """
        names = slots[..., NAMES].reshape(*slots.shape[:-2], 1, -1, 1)
        is_named = (row["like_names"][..., None, :] == names).astype(np.float32)
        likeness = is_named @ row["likeness"].astype(np.float32)  # [n, 3 s, measures]
        likeness = likeness.reshape(*likeness.shape[:-2], slots.shape[-2], 3, -1)
        value, role = likeness[..., 2, :], likeness[..., :2, :].max(axis=-2)
        flat = role.reshape(*role.shape[:-2], -1)
        before, after = (
            jnp.maximum(self._shifted(flat, by), self._shifted(flat, 2 * by)).reshape(role.shape)
            for by in (-1, 1)
        )
        kinds = slots[..., None, :, KIND, None] == np.arange(row["mentions"].shape[-2])
        mentions = kinds.astype(np.float32) @ row["mentions"].astype(np.float32)
        ones = jnp.ones_like(value[..., :1])
        spells_another = value[..., :1].max(axis=-2, keepdims=True) - value[..., :1]
        features = [ones, spells_another, 1 - mentions, value, role, before, after]
        return jnp.concatenate(features, axis=-1)

    def _rows_of(self, name: str, ids: Int[Array, "*b k"]) -> Array:
        """Returns the sum of k rows of a table.

        That is a product if the table is small, as a lookup's gradient is a slow loop.
        """
        table = self.params[name]
        if len(table) > _SMALL_TABLE:
            return table[ids].sum(axis=ids.ndim - 1)
        counts = (ids[..., None] == np.arange(len(table))).sum(axis=-2, dtype=np.float32)
        return jnp.tensordot(counts, table, axes=1)

    def _dense(self, name: str, x: Array) -> Array:
        return x @ self.params[name]["kernel"] + self.params[name]["bias"]

    def _shifted(self, x: Float[Array, "*b n d"], by: int) -> Float[Array, "*b n d"]:
        """Gives each word the row of the word `by` places to its right, or zeros past an end."""
        length = x.shape[-2]
        zeros = jnp.zeros((*x.shape[:-2], abs(by), x.shape[-1]), x.dtype)
        if by < 0:
            return jnp.concatenate([zeros, x], axis=-2)[..., :length, :]
        return jnp.concatenate([x, zeros], axis=-2)[..., by:, :]

    def _logsumexp(self, x: Array, axis: int) -> Array:
        # Rounding stops the gradient of the maximum, which XLA can turn into 0 / 0.
        peak = jnp.floor(x.max(axis=axis, keepdims=True))
        return jnp.log(jnp.exp(x - peak).sum(axis=axis)) + peak.squeeze(axis)


def _scored(
    x: Float[Array, "*b n d"], weights: Float[Array, "*b s 4 d"]
) -> Float[Array, "*b n s 4"]:
    flat = weights.reshape(*weights.shape[:-3], -1, weights.shape[-1])
    return (x @ flat.swapaxes(-1, -2)).reshape(*x.shape[:-1], -1, 4)


def _bilstm(params: Params, inputs: Sequence[Array], mask: Array) -> Array:
    """Applies `BiLSTM` to arrays that have the batch first."""
    layer = BiLSTM(len(params["forward_recurrent"]))
    outputs = layer.apply({"params": params}, [x.swapaxes(0, 1) for x in inputs], mask.T)
    return jnp.swapaxes(outputs, 0, 1)  # type: ignore[arg-type]
