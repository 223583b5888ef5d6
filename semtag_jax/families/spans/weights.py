"""Draws the model's first parameters. JAX would compile for seconds to do that."""

import math
from typing import Any

import numpy as np

from data_pipeline.batches import Arrays
from semtag_jax.encoders.likeness import MEASURES
from semtag_jax.families.spans import parameters
from semtag_jax.families.spans.parameters import (
    ALWAYS,
    FILLERS,
    LIKENESS,
    OFF_A_MENTION,
    SPELLS_ANOTHER,
)
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.families.spans.settings import SpanSettings
from semtag_jax.families.spans.traits import Traits

# Tables are padded to a multiple of this, so that a run on a few more pairs compiles nothing new.
_TABLE_ROWS = 512
_MANY_FOR_A_LABEL = 25
_START, _INSIDE, _END, _CONSTANT = range(4)


def initial(
    settings: SpanSettings, rows: FrameRows, row: Arrays, pairs: int, seed: int
) -> dict[str, Any]:
    """Returns parameters for the inputs that `row` has, to be trained on so many `pairs`."""
    random, size = np.random.default_rng(seed), settings.size
    width, labels = size // 2, len(rows.catalogue.labels)

    def normal(deviation: float, *shape: int) -> np.ndarray:
        return deviation * random.standard_normal(shape, np.float32)

    def kernel(inputs: int, outputs: int) -> np.ndarray:
        return normal(math.sqrt(2 / (inputs + outputs)), inputs, outputs)

    def dense(inputs: int, outputs: int, gain: float = 1) -> Arrays:
        deviation = gain / math.sqrt(inputs)
        return {"kernel": normal(deviation, inputs, outputs), "bias": np.zeros(outputs, np.float32)}

    def padded(count: int) -> int:
        return -(-count // _TABLE_ROWS) * _TABLE_ROWS if settings.shared_features else count

    params: dict[str, Any] = {
        "words": normal(0.1, padded(len(rows.words)), width),
        "features": normal(0.1, padded(len(rows.features)), width),
        "frames": normal(0.1, 1 + labels, size),
        "slots": np.zeros((padded(8 * rows.num_keys) // 8, 4, size), np.float32),
    }
    inputs = [width]
    if "states" in row:
        inputs.append(row["states"].shape[-1])
    if "mentions" in row:
        inputs.append(row["traits"][0].size + row["mentions"][0].size)
        params["traits"] = _guess_by_traits(inputs[-1])
    if "vectors" in row:
        inputs.append(size)
        params["vectors"] = dense(row["vectors"].shape[-1], size, 0.3)
        params["sentence"] = np.zeros((row["summary"].shape[-1], labels), np.float32)

    for number in range(settings.layers):
        below = [2 * width] if number else inputs
        layer = params[f"BiLSTM_{number}"] = {}
        for name in ("forward", "backward"):
            layer[f"{name}_recurrent"] = kernel(width, 4 * width)
            layer[f"{name}_input"] = {
                f"kernel_{i}": kernel(n, 4 * width) for i, n in enumerate(below)
            }
            layer[f"{name}_input"]["bias"] = np.zeros(4 * width, np.float32)
    state = 2 * width + sum(inputs)

    params |= {parameters.EDGES: dense(3, size), parameters.HIDDEN: dense(state, size)}
    # With few pairs for each label, nothing beats logistic regression on the sentence's vector.
    if "vectors" not in row or pairs >= _MANY_FOR_A_LABEL * labels:
        params |= {
            parameters.LABEL_HIDDEN: dense(state, size),
            parameters.LABEL_OUTPUT: dense(size, labels),
        }
    if settings.shared_features:
        params |= {"shared": _guess_by_features(), "cuts": dense(state, 1, 0)}
    return params


def _guess_by_features() -> np.ndarray:
    """Returns weights by which a number lies on a mention, and a word asks for its namesake.

    Their axes are the filler, the feature of `SpanModel._features`, and the four scores of a slot.
    """
    weights = np.zeros((len(FILLERS), LIKENESS + 4 * MEASURES, 4), np.float32)
    always, spells_another, off_a_mention = (
        weights[:, place] for place in (ALWAYS, SPELLS_ANOTHER, OFF_A_MENTION)
    )
    always[:, _START], always[:, _CONSTANT] = -2, -7
    always[FILLERS.index("false"), _CONSTANT] = -11
    off_a_mention[FILLERS.index("mention"), :, :_CONSTANT] = -3 * np.eye(3)
    # A constant in a list lies on one word, so it is scored as being in a span.
    spells_another[FILLERS.index("choice"), [_INSIDE, _CONSTANT]] = -4
    for filler in ("choice", "true", "false"):
        like_the_value = weights[FILLERS.index(filler), LIKENESS : LIKENESS + MEASURES]
        like_the_value[:, [_INSIDE, _CONSTANT]] = [[4], [8], [8]]
    return weights / parameters.FEATURE_PACE


def _guess_by_traits(count: int) -> np.ndarray:
    """Returns weights by which new words stay in one text, and "off" and "no" ask for false.

    Their axes are the filler, the four scores, and the traits of the word before, the word itself
    and the word after.
    """
    weights = np.zeros((len(FILLERS), 4, 3, count), np.float32)
    before, itself, after = range(3)
    is_new, negates, is_negated = map(Traits._fields.index, ("is_new", "negates", "is_negated"))
    text, true, false = (weights[FILLERS.index(filler)] for filler in ("text", "true", "false"))
    text[_START, before, is_new] = text[_END, after, is_new] = -1.5
    text[_INSIDE, itself, is_new] = 1
    false[_CONSTANT, itself, [negates, is_negated]] = 4
    true[_CONSTANT, itself, [negates, is_negated]] = -4
    return weights.reshape(len(FILLERS), 4, -1) / parameters.TRAIT_PACE
