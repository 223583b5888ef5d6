"""Scores an utterance's label, and for any frame the spans and constants that are its arguments.

The same code runs on a batch in JAX, to be trained, and on one row in NumPy, to predict.
"""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from data_pipeline.batches import PAD

IMPOSSIBLE = -1e4
# What may fill a slot. Slots with the same filler share the weights of the shared features.
FILLERS = ("text", "mention", "frame", "choice", "true", "false")
# The columns of a slot's description: its rows in the table of weights, the numbers of its role,
# its description and its value among the names, its filler, and its kind of mention.
KEYS, NAMES, FILLER, KIND = slice(0, 3), slice(3, 6), 6, 7
# These layers have the names that run folders hold them under.
LABEL_HIDDEN, LABEL_OUTPUT, EDGES, HIDDEN = (f"Dense_{number}" for number in range(4))
# Adam moves every weight at one pace, so a weight's factor sets how fast it is learned. What all
# slots share should lead, or a slot's own weights would learn its few examples by heart first.
FEATURE_PACE, TRAIT_PACE, _OWN_PACE = 8.0, 2.0, 0.5
_VECTOR_PACE = 0.3
# The classifier on the sentence's vector is slower when the words' states have one beside it.
_SENTENCE_PACE_ALONE, _SENTENCE_PACE = 8.0, 2.0
_SUMMARY_DROPOUT = 0.1
_SMALL_TABLE = 256

Tensor = Any  # An array of NumPy or of JAX.
Params = Mapping[str, Any]
Tensors = Mapping[str, Tensor]


class Backend(NamedTuple):
    """What differs between training and prediction.

    Attributes:
        xp: `numpy` or `jax.numpy`.
        bilstm: Takes a layer's parameters, its inputs and the mask of the words.
        dropout: Takes an array, a rate, and whether one mask holds for all of a sequence.
    """

    xp: Any
    bilstm: Callable[[Params, Sequence[Tensor], Tensor], Tensor]
    dropout: Callable[[Tensor, float, bool], Tensor]


class FrameScores(NamedTuple):
    """The scores of one frame's arguments, in the order of its `Signature`.

    Attributes:
        spans: For each word and slot, the scores of starting, being in and ending a span.
        constants: The score of each constant, against 0 for its role's absence.
        supports: How much each word speaks for each constant. None without shared features.
    """

    spans: Float[Tensor, "*b n 3 slots"]
    constants: Float[Tensor, "*b constants"]
    supports: Float[Tensor, "*b n constants"] | None = None


@dataclasses.dataclass(frozen=True, eq=False)
class SpanModel:
    """Each word's state, and on top of those a classifier and a semi-Markov CRF.

    `weights.initial` decides which layers there are, and the model uses those that it is given.

    Attributes:
        roots: Whether each label can be a whole meaning.
    """

    backend: Backend
    params: Params
    roots: Bool[np.ndarray, " labels"]
    dropout: float = 0.0
    embedding_dropout: float = 0.0

    def states(self, row: Tensors) -> Float[Tensor, "*b n d"]:
        """Reads each word in its context, by BiLSTMs."""
        (xp, bilstm, dropout), params = self.backend, self.params
        mask = row["words"] != PAD
        spelled = params["words"][row["words"]] + params["features"][row["features"]].sum(axis=-2)
        inputs = [dropout(spelled, self.embedding_dropout, False)]
        if "tuned" in row:
            inputs.append(dropout(row["tuned"], self.embedding_dropout, False))
        if "mentions" in row:
            inputs.append(self._traits(row))
        if "vectors" in row:
            vectors = _VECTOR_PACE * row["vectors"].astype(np.float32)
            inputs.append(self._dense("vectors", dropout(vectors, self.embedding_dropout, False)))
        states = inputs
        for name in sorted(name for name in params if name.startswith("BiLSTM_")):
            states = [dropout(bilstm(params[name], states, mask), self.dropout, True)]
        return xp.concatenate([*states, *inputs], axis=-1)

    def labels(self, row: Tensors, states: Tensor) -> Float[Tensor, "*b labels"]:
        """Returns the log-probability of each label for the whole utterance."""
        xp, _, dropout = self.backend
        logits = 0
        if LABEL_HIDDEN in self.params:
            hidden = xp.maximum(self._dense(LABEL_HIDDEN, states), 0)
            pooled = (hidden * (row["words"] != PAD)[..., None]).max(axis=-2)
            logits += self._dense(LABEL_OUTPUT, dropout(pooled, self.dropout, False))
        if "summary" in row:
            pace = _SENTENCE_PACE if LABEL_HIDDEN in self.params else _SENTENCE_PACE_ALONE
            summary = pace * row["summary"][..., 0, :].astype(np.float32)
            logits += dropout(summary, _SUMMARY_DROPOUT, False) @ self.params["sentence"]
        logits = xp.where(self.roots, logits, IMPOSSIBLE)
        return logits - self._logsumexp(logits, -1)[..., None]

    def cuts(self, states: Tensor) -> Float[Tensor, "*b n"] | None:
        """Returns the log-odds that a request starts at each word after a conjunction."""
        return self._dense("cuts", states)[..., 0] if "cuts" in self.params else None

    def arguments(self, row: Tensors, states: Tensor) -> FrameScores:
        """Scores `row["slots"]` and `row["constants"]` for the frame that `row["frame"]` marks.

        That is 1 + the label's number on the frame's words, and 0 elsewhere.
        """
        (xp, _, dropout), params = self.backend, self.params
        inside = (row["frame"] > 0)[..., None]
        is_whole = (inside[..., 0] == (row["words"] != PAD)).all(axis=-1)[..., None, None]
        edges = [self._shifted(inside, -1), self._shifted(inside, 1), inside & ~is_whole]
        frame = self._dense(EDGES, xp.concatenate(edges, axis=-1).astype(np.float32))
        frame += self._rows_of("frames", row["frame"][..., None])
        hidden = xp.maximum(self._dense(HIDDEN, states) + frame, 0)
        hidden = dropout(hidden, self.dropout, True)

        # Four vectors score a slot: starting a span, being in it, ending it, and as a constant.
        slots = xp.concatenate([row["slots"], row["constants"]], axis=-2)
        count = row["slots"].shape[-2]
        weights = self._rows_of("slots", slots[..., KEYS])
        scores = _scored(hidden, weights)
        if "shared" in params:
            scores *= _OWN_PACE
            traits = self._traits(row)
            nearby = xp.concatenate([self._shifted(traits, by) for by in (-1, 0, 1)], axis=-1)
            scores += TRAIT_PACE * _scored(
                nearby, self._rows_of("traits", slots[..., FILLER, None])
            )
            shared = FEATURE_PACE * self._rows_of("shared", slots[..., FILLER, None])
            scores += (self._features(row, slots).swapaxes(-2, -3) @ shared).swapaxes(-2, -3)
            # No pair says which word asks for a constant, so that is summed out, as in EM.
            supports = xp.where(inside, scores[..., count:, 3], IMPOSSIBLE)
            constants = self._logsumexp(supports, -2)
        else:
            pooled = (hidden * inside).max(axis=-2, keepdims=True)
            constants, supports = (pooled * weights[..., count:, 3, :]).sum(axis=-1), None
        return FrameScores(scores[..., :count, :3].swapaxes(-1, -2), constants, supports)

    def _traits(self, row: Tensors) -> Float[Tensor, "*b n traits"]:
        mentions = row["mentions"].reshape(*row["words"].shape, -1)
        return self.backend.xp.concatenate([row["traits"], mentions], axis=-1).astype(np.float32)

    def _features(self, row: Tensors, slots: Int[Tensor, "*b s 8"]) -> Float[Tensor, "*b n s f"]:
        """Returns what means the same for every slot, so that each pair teaches all of them.

        In order, these are 1; whether the word spells another value; whether a mention of the
        slot's kind fails to start at, cover and end at the word; and by each measure, how like the
        slot's value the word is, and how like its role or description the word, the two before it
        and the two after it are.
        """
        xp = self.backend.xp
        names = slots[..., NAMES].reshape(*slots.shape[:-2], 1, -1, 1)
        is_named = (row["like_names"][..., None, :] == names).astype(np.float32)
        likeness = is_named @ row["likeness"].astype(np.float32)  # [n, 3 s, measures]
        likeness = likeness.reshape(*likeness.shape[:-2], slots.shape[-2], 3, -1)
        value, role = likeness[..., 2, :], likeness[..., :2, :].max(axis=-2)
        flat = role.reshape(*role.shape[:-2], -1)
        before, after = (
            xp.maximum(self._shifted(flat, by), self._shifted(flat, 2 * by)).reshape(role.shape)
            for by in (-1, 1)
        )
        kinds = slots[..., None, :, KIND, None] == np.arange(row["mentions"].shape[-2])
        mentions = kinds.astype(np.float32) @ row["mentions"].astype(np.float32)
        ones = xp.ones_like(value[..., :1])
        spells_another = value[..., :1].max(axis=-2, keepdims=True) - value[..., :1]
        features = [ones, spells_another, 1 - mentions, value, role, before, after]
        return xp.concatenate(features, axis=-1)

    def _rows_of(self, name: str, ids: Int[Tensor, "*b k"]) -> Tensor:
        """Returns the sum of k rows of a table.

        In training that is a product if the table is small, as a lookup's gradient is a slow loop.
        """
        xp, table = self.backend.xp, self.params[name]
        if xp is np or len(table) > _SMALL_TABLE:
            return table[ids].sum(axis=ids.ndim - 1)
        counts = (ids[..., None] == np.arange(len(table))).sum(axis=-2, dtype=np.float32)
        return xp.tensordot(counts, table, axes=1)

    def _dense(self, name: str, x: Tensor) -> Tensor:
        return x @ self.params[name]["kernel"] + self.params[name]["bias"]

    def _shifted(self, x: Float[Tensor, "*b n d"], by: int) -> Float[Tensor, "*b n d"]:
        """Gives each word the row of the word `by` places to its right, or zeros past an end."""
        xp, length = self.backend.xp, x.shape[-2]
        zeros = xp.zeros((*x.shape[:-2], abs(by), x.shape[-1]), x.dtype)
        if by < 0:
            return xp.concatenate([zeros, x], axis=-2)[..., :length, :]
        return xp.concatenate([x, zeros], axis=-2)[..., by:, :]

    def _logsumexp(self, x: Tensor, axis: int) -> Tensor:
        # Rounding stops the gradient of the maximum, which XLA can turn into 0 / 0.
        xp = self.backend.xp
        peak = xp.floor(x.max(axis=axis, keepdims=True))
        return xp.log(xp.exp(x - peak).sum(axis=axis)) + peak.squeeze(axis)


def _scored(
    x: Float[Tensor, "*b n d"], weights: Float[Tensor, "*b s 4 d"]
) -> Float[Tensor, "*b n s 4"]:
    flat = weights.reshape(*weights.shape[:-3], -1, weights.shape[-1])
    return (x @ flat.swapaxes(-1, -2)).reshape(*x.shape[:-1], -1, 4)


def _bilstm(params: Params, inputs: Sequence[np.ndarray], _: object) -> np.ndarray:
    """Does `layers.blocks.BiLSTM` for one row, with both directions in one loop."""
    directions = "forward", "backward"
    forward, backward = (
        sum(x @ params[f"{name}_input"][f"kernel_{index}"] for index, x in enumerate(inputs))
        + params[f"{name}_input"]["bias"]
        for name in directions
    )
    gates = np.stack([forward, backward[::-1]], axis=1)[:, :, None]
    kernels = np.stack([params[f"{name}_recurrent"] for name in directions])
    size = kernels.shape[1]
    # σ(x) = (1 + tanh(x / 2)) / 2, and the forget gate has a fixed bias of 1.
    scale, shift = np.repeat(np.array([[0.5, 0.5, 1, 0.5], [0, 0.5, 0, 0]], np.float32), size, 1)
    hidden = cell = np.zeros((2, 1, size), np.float32)
    outputs = np.empty((len(gates), 2, size), np.float32)
    for position, projected in enumerate(gates):
        squashed = np.tanh((projected + hidden @ kernels) * scale + shift)
        opened = (1 + squashed) / 2
        written = opened[..., :size] * squashed[..., 2 * size : 3 * size]
        cell = opened[..., size : 2 * size] * cell + written
        hidden = opened[..., 3 * size :] * np.tanh(cell)
        outputs[position] = hidden[:, 0]
    return np.concatenate([outputs[:, 0], outputs[::-1, 1]], axis=-1)


NUMPY = Backend(np, _bilstm, lambda x, rate, per_sequence: x)
