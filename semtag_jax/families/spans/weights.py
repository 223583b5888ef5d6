"""Draws the model's first parameters. NumPy does that at once, where JAX would compile for seconds."""

import math
from typing import Any

import numpy as np

from data_pipeline.batches import Arrays
from semtag_jax.encoders.likeness import MEASURES
from semtag_jax.families.spans import model
from semtag_jax.families.spans.model import FILLERS, X
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.families.spans.settings import SpanSettings

# Tables are padded to a multiple of this, so that a run on a few more pairs compiles nothing new.
_TABLE_ROWS = 512


def initial(settings: SpanSettings, rows: FrameRows, row: Arrays, seed: int) -> dict[str, Any]:
    """Returns parameters for the inputs that `row` has."""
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
        params["traits"] = np.zeros((len(FILLERS), 4, 3 * inputs[-1]), np.float32)
    if "vectors" in row:
        inputs.append(row["vectors"].shape[-1] if X.get("np") else size)
        params["vectors"] = dense(row["vectors"].shape[-1], size, X.get("gain", 0.3))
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
    state = 2 * width + sum(inputs) if settings.layers else (1 if X.get("nw") else 3) * sum(inputs)

    params |= {model.EDGES: dense(3, size), model.HIDDEN: dense(state, size)}
    if "vectors" not in row or X.get("lh"):
        params |= {model.LABEL_HIDDEN: dense(state, size), model.LABEL_OUTPUT: dense(size, labels)}
    if settings.shared_features:
        params |= {"shared": _first_guess() / model.SHARED_PACE, "cuts": dense(state, 1, 0)}
    return params


def _first_guess() -> np.ndarray:
    """Returns weights by which a number lies on a mention, and a word asks for its namesake.

    Their axes are the filler, the feature of `SpanModel._features`, and the four scores of a slot.
    """
    weights = np.zeros((len(FILLERS), 5 + 4 * MEASURES, 4), np.float32)
    always, spells_another, off_a_mention = weights[:, 0], weights[:, 1], weights[:, 2:5]
    always[:, 0], always[:, 3] = -2, -X.get("bias", 7)
    off_a_mention[FILLERS.index("mention"), :, :3] = -3 * np.eye(3)
    spells_another[FILLERS.index("choice"), 1::2] = -4
    for filler in ("choice", "true"):
        like_the_value = weights[FILLERS.index(filler), 5 : 5 + MEASURES]
        like_the_value[:, 1::2] = np.array(X.get("guess", [4, 8, 8]))[:, None]
    return weights
