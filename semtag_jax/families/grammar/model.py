"""Scores a rule r given its place c, which is a gap of the rule above. It runs in JAX or in NumPy.

A place chooses a latent state s, which is like a type, and the state chooses the rule:

    p(r | c) = Σ_s p(s | c) p(r | s)

With few states, a rule is likely wherever rules like it were seen. With many, places are told apart
more finely. The score is the mean of log p(r | c) over models of several sizes, as in a product of
latent-variable grammars (Petrov 2010). A derivation's score is the sum over its rules.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np
from jaxtyping import Float

_STATES = (2, 4, 8, 16, 32)
# The share of each place's probability that is spread over all rules.
_SMOOTHING = 1e-4
# An array of NumPy or of JAX.
_Array = Any


def shapes(places: int, rules: int) -> dict[str, tuple[int, ...]]:
    """Returns the shapes of the logits of p(s | c) and p(r | s). Smaller models are padded."""
    models, states = len(_STATES), max(_STATES)
    return {"states": (models, places, states), "rules": (models, states, rules)}


def scores(params: Mapping[str, _Array], xp: ModuleType = np) -> Float[_Array, "places rules"]:
    """Returns the score of each rule in each place."""
    exists = np.arange(max(_STATES)) < np.reshape(_STATES, (-1, 1, 1))
    state_probs = _softmax(xp.where(exists, params["states"], -xp.inf), xp)
    probs = state_probs @ _softmax(params["rules"], xp)
    return xp.log((1 - _SMOOTHING) * probs + _SMOOTHING / probs.shape[-1]).mean(axis=0)


def _softmax(logits: _Array, xp: ModuleType) -> _Array:
    weights = xp.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
