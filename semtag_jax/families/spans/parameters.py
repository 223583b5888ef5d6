"""What the model in JAX and its copy in NumPy must agree on: names, factors and results."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from jaxtyping import Float

IMPOSSIBLE = -1e4
# What may fill a slot. Slots with the same filler share the weights of the shared features.
FILLERS = ("text", "mention", "frame", "choice", "true", "false")
# The columns of a slot's description: its rows in the table of weights, the numbers of its role,
# its description and its value among the names, its filler, and its kind of mention.
KEYS, NAMES, FILLER, KIND = slice(0, 3), slice(3, 6), 6, 7
# Where each of `SpanModel._features` is. Those of likeness go on to the end.
ALWAYS, SPELLS_ANOTHER, OFF_A_MENTION, LIKENESS = 0, 1, slice(2, 5), 5
# These layers have the names that run folders hold them under.
LABEL_HIDDEN, LABEL_OUTPUT, EDGES, HIDDEN = (f"Dense_{number}" for number in range(4))
# Adam moves every weight at one pace, so a weight's factor sets how fast it is learned. What all
# slots share should lead, or a slot's own weights would learn its few examples by heart first.
FEATURE_PACE, TRAIT_PACE, OWN_PACE = 8.0, 2.0, 0.5
VECTOR_PACE = 0.3

Params = Mapping[str, Any]


class FrameScores(NamedTuple):
    """The scores of one frame's arguments, in the order of its `Signature`.

    Attributes:
        spans: For each word and slot, the scores of starting, being in and ending a span.
        constants: The score of each constant, against 0 for its role's absence.
        supports: How much each word speaks for each constant. None without shared features.
    """

    spans: Float[Any, "*b n 3 slots"]
    constants: Float[Any, "*b constants"]
    supports: Float[Any, "*b n constants"] | None = None


def sentence_pace(params: Params) -> float:
    """The classifier on the sentence's vector is slower when the words' states have one too."""
    return 2.0 if LABEL_HIDDEN in params else 8.0


def bilstm_layers(params: Params) -> list[Params]:
    """Returns the parameters of each BiLSTM, from the bottom up."""
    return [params[name] for name in sorted(params) if name.startswith("BiLSTM_")]
