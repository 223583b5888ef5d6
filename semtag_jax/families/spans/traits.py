"""What tells the words of a free text from the words around it, whatever the tool."""

import collections
import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from jaxtyping import Float

from data_pipeline import text
from data_pipeline.values import requests
from semtag_jax.families.spans.parts import Aligned


def carriers(pairs: Iterable[Aligned]) -> dict[str, int]:
    """Counts the utterances in which each word is outside all values, as "remind" and "to" are."""
    counts = collections.Counter[str]()
    for pair in pairs:
        inside = {
            at for p in pair.root.walk() if p.slot.source == "span" for at in range(p.start, p.end)
        }
        counts.update({text.folded(p) for at, p in enumerate(pair.pieces) if at not in inside})
    return dict(sorted(counts.items()))


def traits(
    pieces: Sequence[str], carrier_counts: Mapping[str, int], counted: Sequence[bool] = ()
) -> Float[np.ndarray, "n traits"]:
    """Returns a few facts about each piece, the first of which is that it is there at all.

    `counted` marks the pieces of a training pair that are in the counts. They are taken out again,
    so that the pair looks as new to the model as a question will.
    """
    rows = []
    for position, piece in enumerate(pieces):
        word = text.folded(piece)
        count = max(carrier_counts.get(word, 0) - bool(counted and counted[position]), 0)
        is_function_word = word in requests.FUNCTION_WORDS
        rows.append(
            [
                1,
                count == 0 and not is_function_word,
                math.log1p(count) / 3,
                is_function_word,
                word in requests.PREPOSITIONS,
                word in requests.CONJUNCTIONS or word == ",",
                not word[:1].isalnum(),
                position > 0 and piece.strip()[:1].isupper() and word != "i",
                position > 0 and not piece[0].isspace(),
            ]
        )
    return np.array(rows, np.float16)
