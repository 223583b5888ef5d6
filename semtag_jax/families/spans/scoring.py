"""Computes in NumPy what `model.SpanModel` does in JAX, which is the version to read.

A question is too small for anything but the number of NumPy calls to matter. So the weights that
apply to one input are joined ahead of time, and a frame is scored on its own words only.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from data_pipeline.batches import Arrays
from data_pipeline.batches.buckets import unpadded_batches
from semtag_jax.families.spans import parameters
from semtag_jax.families.spans.parameters import (
    ALWAYS,
    EDGES,
    FILLER,
    HIDDEN,
    KEYS,
    KIND,
    LABEL_HIDDEN,
    LABEL_OUTPUT,
    LIKENESS,
    NAMES,
    OFF_A_MENTION,
    SPELLS_ANOTHER,
    FrameScores,
    Params,
)
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.families.spans.traits import Traits

# More rows than this no longer fit the CPU's cache.
_MOST_ROWS = 32
# The features of a word look at so many words on each side.
_REACH = 2


class RequestScores(NamedTuple):
    """All that is computed once for a request, whatever frames are then tried on it.

    Attributes:
        labels: `SpanModel.labels`.
        cuts: `SpanModel.cuts`.
        hidden: The words' part of the hidden layer of `SpanModel.arguments`.
        nearby: The traits of the word before, the word itself and the word after.
        likeness: How like each name each word is, with `_REACH` rows of zeros at both ends. None
            if no word is like any.
    """

    labels: Float[np.ndarray, " labels"]
    cuts: Float[np.ndarray, " n"] | None
    hidden: Float[np.ndarray, "n size"]
    nearby: Float[np.ndarray, "n traits"] | None
    likeness: Float[np.ndarray, "padded names measures"] | None


class _Head(NamedTuple):
    """The weights of one label. A kernel's columns are the four scores of each slot and constant.

    Attributes:
        slots: The number of its slots, which come before its constants.
        frame: What the label adds to the hidden layer of a word in the middle of a whole meaning.
        of_hidden: The kernel for the hidden layer.
        of_nearby: That for `RequestScores.nearby`, which has the features of mentions in it.
        names: The numbers of each slot's role, description and value.
        of_likeness: The weights of the other features.
    """

    slots: int
    frame: Float[np.ndarray, " size"]
    of_hidden: Float[np.ndarray, "size columns"]
    of_nearby: Float[np.ndarray, "traits columns"] | None = None
    names: Int[np.ndarray, "3 s"] | None = None
    of_likeness: Float[np.ndarray, "s features 4"] | None = None


class Scorer:
    """A trained model, for prediction. Threads may share one."""

    def __init__(self, params: Params, rows: FrameRows) -> None:
        self._params, self._rows = params, rows
        self._layers = [_BiLstm(layer) for layer in parameters.bilstm_layers(params)]
        layers = [params[name] for name in (HIDDEN, LABEL_HIDDEN, "cuts") if name in params]
        self._of_states = {
            part: np.concatenate([layer[part] for layer in layers], axis=-1)
            for part in ("kernel", "bias")
        }
        self._head = functools.cache(self._make_head)

    def requests(self, rows: Sequence[Arrays]) -> list[RequestScores]:
        """Reads the words of some requests. Those of one length share their matrix products."""
        scores: dict[int, RequestScores] = {}
        for batch in unpadded_batches([len(row["words"]) for row in rows], lambda _: _MOST_ROWS):
            scores.update(zip(batch, self._batch([rows[index] for index in batch]), strict=True))
        return [scores[index] for index in range(len(rows))]

    def arguments(self, request: RequestScores, label: str, start: int, end: int) -> FrameScores:
        """Scores the arguments of a label on some words. The results have only those words."""
        head, (after_one, before_one, nested) = self._head(label), self._params[EDGES]["kernel"]
        hidden = request.hidden[start:end] + head.frame
        hidden[0] -= after_one
        hidden[-1] -= before_one
        if end - start < len(request.hidden):
            hidden += nested
        np.maximum(hidden, 0, out=hidden)
        scores = hidden @ head.of_hidden
        if request.nearby is None:
            spans = scores.reshape(end - start, 4, -1)[:, :3, : head.slots]
            pooled = (hidden.max(axis=0) @ head.of_hidden).reshape(4, -1)
            return FrameScores(spans, pooled[3, head.slots :])
        scores += request.nearby[start:end] @ head.of_nearby
        scores = scores.reshape(end - start, 4, -1)
        if request.likeness is not None:
            features = _of_likeness(request.likeness[start : end + 2 * _REACH, head.names])
            scores += (features.swapaxes(0, 1) @ head.of_likeness).transpose(1, 2, 0)
        supports = scores[:, 3, head.slots :]
        return FrameScores(scores[:, :3, : head.slots], np.logaddexp.reduce(supports), supports)

    def _batch(self, rows: Sequence[Arrays]) -> list[RequestScores]:
        """Does `requests` for rows of one length."""
        params, size = self._params, len(self._params[HIDDEN]["bias"])

        def stacked(name: str, dtype: type = np.float32) -> np.ndarray:
            return np.array([row[name] for row in rows], dtype)

        words, features = stacked("words", int), stacked("features", int)
        parts = [params["words"][words] + params["features"][features].sum(axis=2)]
        nearby: Sequence[np.ndarray | None] = [None] * len(rows)
        if "tuned" in rows[0]:
            parts.append(stacked("tuned"))
        if "mentions" in rows[0]:
            mentions = stacked("mentions").reshape(*words.shape, -1)
            parts.append(np.concatenate([stacked("traits"), mentions], axis=-1))
            nearby = list(_with_neighbours(parts[-1]))
        if "vectors" in rows[0]:
            parts.append(_dense(params["vectors"], parameters.VECTOR_PACE * stacked("vectors")))
        states = inputs = np.concatenate(parts, axis=-1)
        for layer in self._layers:
            states = layer(states)
        outputs = _dense(self._of_states, np.concatenate([states, inputs], axis=-1))

        logits = self._never_roots
        if LABEL_HIDDEN in params:
            pooled = outputs[..., size : 2 * size].max(axis=1, initial=0)
            logits = logits + _dense(params[LABEL_OUTPUT], pooled)
        if "summary" in rows[0]:
            summary = parameters.sentence_pace(params) * stacked("summary")[:, 0]
            logits = logits + summary @ params["sentence"]
        labels = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        return [
            RequestScores(
                labels[index],
                outputs[index, :, -1] if "cuts" in params else None,
                outputs[index, :, :size],
                nearby[index],
                self._likeness(row),
            )
            for index, row in enumerate(rows)
        ]

    @functools.cached_property
    def _never_roots(self) -> Float[np.ndarray, " labels"]:
        return np.where(self._rows.roots, 0, parameters.IMPOSSIBLE).astype(np.float32)

    def _likeness(self, row: Arrays) -> np.ndarray | None:
        if "likeness" not in row or not row["likeness"].any():
            return None
        length, _, measures = row["likeness"].shape
        shape = length + 2 * _REACH, 1 + len(self._rows.catalogue.names), measures
        likeness = np.zeros(shape, np.float32)
        likeness[np.arange(_REACH, _REACH + length)[:, None], row["like_names"]] = row["likeness"]
        return likeness

    def _make_head(self, label: str) -> _Head:
        params, described = self._params, self._rows.signatures[label]
        slots = np.concatenate([described["slots"][:-1], described["constants"][:-1]])  # Unpadded.
        count, edges = len(described["slots"]) - 1, params[EDGES]
        frame = params["frames"][1 + self._rows.catalogue.labels.index(label)]
        frame = frame + edges["bias"] + edges["kernel"][:2].sum(axis=0)
        own = params["slots"][slots[:, KEYS]].sum(axis=1)
        if "shared" not in params:
            return _Head(count, frame, _as_kernel(own))

        shared = parameters.FEATURE_PACE * params["shared"][slots[:, FILLER]]
        nearby = parameters.TRAIT_PACE * params["traits"][slots[:, FILLER]]
        itself = np.split(nearby, 3, axis=-1)[1]  # A view, so writing to it changes `nearby`.
        # The features 1 and 1 − mention are linear in traits that the word has already.
        itself[..., Traits._fields.index("always")] += shared[:, ALWAYS]
        itself[..., Traits._fields.index("always")] += shared[:, OFF_A_MENTION].sum(axis=1)
        for slot, kind in enumerate(slots[:, KIND]):
            first = len(Traits._fields) + 3 * kind
            itself[slot, :, first : first + 3] -= shared[slot, OFF_A_MENTION].T
        of_likeness = np.hstack([shared[:, [SPELLS_ANOTHER]], shared[:, LIKENESS:]])
        kernels = _as_kernel(parameters.OWN_PACE * own), _as_kernel(nearby)
        return _Head(count, frame, *kernels, slots[:, NAMES].T, of_likeness)


class _BiLstm:
    """Does `layers.blocks.BiLSTM` for rows without padding, with both directions in one loop."""

    def __init__(self, params: Params) -> None:
        directions = "forward", "backward"
        self._size = len(params["forward_recurrent"])
        # σ(x) = (1 + tanh(x / 2)) / 2, and the forget gate has a fixed bias of 1.
        scale = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), self._size)
        shift = np.repeat(np.array([0, 0.5, 0, 0], np.float32), self._size)
        self._recurrent = scale * np.stack([params[f"{name}_recurrent"] for name in directions])
        kernels, biases = [], []
        for layer in (params[f"{name}_input"] for name in directions):
            kernels.append(scale * np.vstack([layer[f"kernel_{i}"] for i in range(len(layer) - 1)]))
            biases.append(scale * layer["bias"] + shift)
        self._input = {"kernel": np.hstack(kernels), "bias": np.hstack(biases)}

    def __call__(self, x: Float[np.ndarray, "b n d"]) -> Float[np.ndarray, "b n 2*size"]:
        (batch, length, _), size = x.shape, self._size
        projected = _dense(self._input, x).swapaxes(0, 1)
        steps = np.empty((length, 2, batch, 4 * size), np.float32)
        steps[:, 0], steps[:, 1] = projected[..., : 4 * size], projected[::-1, :, 4 * size :]
        outputs = np.empty((length, 2, batch, size), np.float32)
        hidden, cell = np.zeros((2, 2, batch, size), np.float32)
        # Each step writes to these two arrays, so their slices are taken once.
        squashed, opened = np.empty((2, *steps.shape[1:]), np.float32)
        candidate, half = squashed[..., 2 * size : 3 * size], np.array(0.5, np.float32)
        write, keep, show = (opened[..., at * size : (at + 1) * size] for at in (0, 1, 3))
        for step, output in zip(steps, outputs, strict=True):
            step += hidden @ self._recurrent
            np.tanh(step, out=squashed)
            np.multiply(squashed, half, out=opened)
            opened += half
            cell *= keep
            cell += write * candidate
            hidden = np.multiply(show, np.tanh(cell), out=output)
        return np.concatenate([outputs[:, 0], outputs[::-1, 1]], axis=-1).swapaxes(0, 1)


def _dense(layer: Params, x: np.ndarray) -> np.ndarray:
    y = x.reshape(-1, x.shape[-1]) @ layer["kernel"]
    y += layer["bias"]
    return y.reshape(*x.shape[:-1], -1)


def _as_kernel(weights: Float[np.ndarray, "s 4 d"]) -> Float[np.ndarray, "d 4*s"]:
    return np.ascontiguousarray(weights.T).reshape(weights.shape[-1], -1)


def _with_neighbours(x: Float[np.ndarray, "b n d"]) -> Float[np.ndarray, "b n 3*d"]:
    """Puts each word's row between those of the words before and after it."""
    batch, length, size = x.shape
    nearby = np.zeros((batch, length, 3, size), np.float32)
    nearby[:, 1:, 0], nearby[:, :, 1], nearby[:, :-1, 2] = x[:, :-1], x, x[:, 1:]
    return nearby.reshape(batch, length, -1)


def _of_likeness(
    likeness: Float[np.ndarray, "padded 3 s measures"],
) -> Float[np.ndarray, "n s features"]:
    """Returns those of `SpanModel._features` that compare words with names."""
    value, role = likeness[_REACH:-_REACH, 2], np.maximum(likeness[:, 0], likeness[:, 1])
    pairs = np.maximum(role[:-1], role[1:])
    spelled = value[..., :1]
    spells_another = spelled.max(axis=1, keepdims=True, initial=0) - spelled
    return np.concatenate([spells_another, value, role[2:-2], pairs[:-3], pairs[3:]], axis=-1)
