"""Chooses among a question's candidates by their agreement with the tagger and with the question.

P(candidate) ∝ exp(w · features), and "none of them is right" competes with a score of its own. So
one model gives both the order and the confidence.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float


class Features(NamedTuple):
    """What is known of a candidate. The same fields hold the weights.

    Attributes:
        log_prob: Its log-probability under the parser, plus that of its entity links.
        length: The number of tokens.
        coverage: Σ_i log p(z_i is null or one of its symbols), which is low if it leaves tags out.
        support: Σ_s log min(1, Σ_i p(z_i = s)), from the symbols' factors of Eq. 10. It is low if
            no word stands for one of its symbols.
        unused_entities: How many of the question's entities it does not mention.
        none: 1 for the outcome that no candidate is right.
        misfit: How far its tokens are from those that the count model expects.
        type_faults: How many of its symbols have an argument whose type the facts rule out.
    """

    log_prob: float = 0.0
    length: float = 0.0
    coverage: float = 0.0
    support: float = 0.0
    unused_entities: float = 0.0
    none: float = 0.0
    misfit: float = 0.0
    type_faults: float = 0.0


# The weights of a run that has no dev pairs, and those that fitting is drawn towards.
PRIOR = Features(
    log_prob=0.35,
    coverage=0.25,
    support=0.15,
    unused_entities=-1.5,
    none=-2.0,
    misfit=-0.35,
    type_faults=-3.5,
)
_PRIOR_DEVIATION = Features(
    log_prob=0.5,
    length=0.05,
    coverage=0.3,
    support=0.3,
    unused_entities=1.5,
    none=3.0,
    misfit=0.2,
    type_faults=0.7,
)
_FLOOR = 1e-3  # The tagger is sure of itself even where it is wrong.
_NEWTON_STEPS = 50


def agreement(tag_probs: Float[np.ndarray, "n tags"], ids: np.ndarray) -> Mapping[str, float]:
    """Returns `coverage` and `support` for the symbols `ids`. Column 0 is the null tag."""
    symbol_probs = tag_probs[:, ids]
    return {
        "coverage": float(
            np.log((tag_probs[:, 0] + symbol_probs.sum(axis=1)).clip(_FLOOR, 1)).sum()
        ),
        "support": float(np.log(symbol_probs.sum(axis=0).clip(_FLOOR, 1)).sum()),
    }


def probabilities(weights: Sequence[float], candidates: Sequence[Features]) -> np.ndarray:
    """Returns the probability that each candidate is the right one, and last that none is."""
    return _softmax(_outcomes(candidates) @ np.asarray(weights))


def fit(questions: Sequence[tuple[Sequence[Features], int, float]]) -> Features:
    """Returns the reranker's weights, fitted on some questions.

    Each question is given as its candidates, the index of the right one (−1 if none is right), and
    how much the question counts.
    """
    choices = [(_outcomes(candidates), right, weight) for candidates, right, weight in questions]
    return Features(*most_probable(choices, PRIOR, _PRIOR_DEVIATION))


def most_probable(
    choices: Sequence[tuple[np.ndarray, int, float]],
    prior: Sequence[float],
    deviation: Sequence[float],
) -> list[float]:
    """Returns the weights of a log-linear model, under a normal prior, by damped Newton steps.

    Each choice is the features of its outcomes, the place of the true one, and its weight.
    """
    weights, precision = np.array(prior), np.array(deviation) ** -2
    for _ in range(_NEWTON_STEPS):
        gradient, curvature = precision * (prior - weights), np.diag(precision)
        for outcomes, right, weight in choices:
            p = _softmax(outcomes @ weights)
            centred = outcomes - p @ outcomes
            gradient += weight * centred[right]
            curvature += weight * (centred.T * p) @ centred
        step = np.linalg.solve(curvature, gradient)
        decrement = np.sqrt(step @ gradient)
        weights += step / (1 + decrement)
        if decrement < 1e-3:
            break
    return weights.tolist()


def _softmax(scores: np.ndarray) -> np.ndarray:
    return np.exp(scores - np.logaddexp.reduce(scores))


def _outcomes(candidates: Sequence[Features]) -> np.ndarray:
    """Returns the features of each candidate, and last those of "none of them"."""
    # Even a right meaning has much misfit, so only the excess over the best rival's tells.
    least = min((candidate.misfit for candidate in candidates), default=0.0)
    shifted = (candidate._replace(misfit=candidate.misfit - least) for candidate in candidates)
    return np.array([*shifted, Features(none=1.0)])
