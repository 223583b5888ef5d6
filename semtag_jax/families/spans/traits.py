"""What tells the words of a free text from the words around it, whatever the tool."""

import collections
import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from data_pipeline import text
from data_pipeline.values import cues, requests
from semtag_jax.families.spans.parts import Aligned

_REACH_OF_A_NEGATION = 4


def carriers(pairs: Iterable[Aligned]) -> dict[str, int]:
    """Counts the utterances in which each word is outside all values, as "remind" and "to" are."""
    counts = collections.Counter[str]()
    for pair in pairs:
        inside = {
            at for p in pair.root.walk() if p.slot.source == "span" for at in range(p.start, p.end)
        }
        counts.update({text.folded(p) for at, p in enumerate(pair.pieces) if at not in inside})
    return dict(sorted(counts.items()))


class Traits(NamedTuple):
    """What is known of one piece.

    Attributes:
        always: 1, which tells a piece from the padding beyond an utterance's ends.
        is_new: Whether no pair has it outside a value, unless it is a word such as "the".
        carries: The logarithm of the number of pairs that do, scaled to about 1.
        negates: Whether it is a word such as "off" or "without".
        is_negated: Whether such a word stands shortly before it.
    """

    always: float
    is_new: float
    carries: float
    is_function_word: float
    is_preposition: float
    is_conjunction: float
    is_mark: float
    is_capitalised: float
    is_attached: float
    negates: float
    is_negated: float


_NEGATES = Traits._fields.index("negates")


def traits(
    pieces: Sequence[str], carrier_counts: Mapping[str, int], counted: Sequence[bool] = ()
) -> Float[np.ndarray, "n traits"]:
    """Returns the `Traits` of each piece.

    `counted` marks the pieces of a training pair that are in the counts. They are taken out again,
    so that the pair looks as new to the model as a question will.
    """
    rows, last_negation = [], -math.inf
    for position, piece in enumerate(pieces):
        count = carrier_counts.get(text.folded(piece), 0) - bool(counted and counted[position])
        is_negated = position - last_negation <= _REACH_OF_A_NEGATION
        rows.append(_traits(piece, max(count, 0), position == 0, is_negated))
        if rows[-1][_NEGATES]:
            last_negation = position
    return np.array(rows)


@functools.lru_cache(maxsize=1 << 14)
def _traits(piece: str, count: int, is_first: bool, is_negated: bool) -> np.ndarray:
    word = text.folded(piece)
    is_function_word, is_mark = word in requests.FUNCTION_WORDS, not word[:1].isalnum()
    row = Traits(
        always=1,
        is_new=not (count or is_function_word or is_mark),
        carries=math.log1p(count) / 3,
        is_function_word=is_function_word,
        is_preposition=word in requests.PREPOSITIONS,
        is_conjunction=word in requests.CONJUNCTIONS or word == ",",
        is_mark=is_mark,
        is_capitalised=not is_first and piece.strip()[:1].isupper() and word != "i",
        is_attached=not is_first and not piece[0].isspace(),
        negates=cues.negates(word) or requests.denies(word),
        is_negated=is_negated,
    )
    return np.array(row, np.float16)
