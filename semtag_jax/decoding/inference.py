"""Applies trained models to any number of examples, with a bounded number of compiled shapes."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline.batching import Arrays, stack
from data_pipeline.preprocessing import MAX_WORDS
from data_pipeline.vocabulary import RESERVED
from semtag_jax.decoding.search import Beams, beam_search
from semtag_jax.models.seq2seq import Seq2Seq
from semtag_jax.models.tagger import Tagger

WIDTHS = (48, 160, MAX_WORDS)
BATCH_SIZE = 32
SMALL_BATCH = 4
# Search starts with a short buffer, which is cheap to reorder, and starts again if that fills up.
_LENGTHS = (128, 512)


class Hypothesis(NamedTuple):
    """Token ids without END, and whether the decoder ended them itself."""

    ids: np.ndarray
    log_prob: float
    finished: bool


def tag(
    model: Tagger, params: PyTree, rows: Sequence[Arrays], *, batch_size: int = BATCH_SIZE
) -> list[np.ndarray]:
    """Returns log p(z_i | x), [n, tags], for the "words" of each row."""
    outputs = _map(functools.partial(_tag, model, params), rows, batch_size)
    return [log_probs[: len(row["words"])] for row, log_probs in zip(rows, outputs, strict=True)]


def decode(
    model: Seq2Seq,
    params: PyTree,
    rows: Sequence[Arrays],
    *,
    beam_size: int,
    max_length: int,
    batch_size: int = BATCH_SIZE,
) -> list[list[Hypothesis]]:
    """Returns the hypotheses for each row of "words" and "tags", most probable first.

    They are all finished, unless the most probable one runs past `max_length` tokens. Then it is
    the only one.
    """
    results: dict[int, list[Hypothesis]] = {}
    pending = list(range(len(rows)))
    for length in [*(length for length in _LENGTHS if length < max_length), max_length + 1]:
        search = functools.partial(_search, model, beam_size, length, params)
        outputs = _map(search, [rows[row] for row in pending], batch_size)
        results |= {row: _hypotheses(beams) for row, beams in zip(pending, outputs, strict=True)}
        pending = [row for row in pending if not results[row][0].finished]
    return [results[row] for row in range(len(rows))]


@functools.partial(jax.jit, static_argnums=0)
def _tag(model: Tagger, params: PyTree, batch: Arrays) -> Array:
    return model.apply(params, batch["words"])  # type: ignore[return-value]


@functools.partial(jax.jit, static_argnums=(0, 1, 2))
def _search(model: Seq2Seq, beam_size: int, length: int, params: PyTree, batch: Arrays) -> Beams:
    memory, state = model.apply(params, batch, length, method="start")
    step = functools.partial(model.apply, params, method="step")
    return beam_search(step, memory, state, beam_size=beam_size, length=length)


def _hypotheses(beams: Beams) -> list[Hypothesis]:
    found = [
        Hypothesis(tokens[tokens >= RESERVED], float(log_prob), bool(finished))
        for tokens, log_prob, finished in zip(*beams, strict=True)
    ]
    if not found[0].finished:
        return [found[0]._replace(ids=found[0].ids[:-1])]
    return [found[0], *(h for h in found[1:] if h.finished and h.log_prob > -np.inf)]


def _map(
    function: Callable[[Arrays], PyTree], rows: Sequence[Arrays], batch_size: int
) -> list[PyTree]:
    """Returns each row's part of `function(batch)`. Rows of like length share a batch."""
    size = SMALL_BATCH if len(rows) <= SMALL_BATCH else batch_size
    order = sorted(range(len(rows)), key=lambda row: len(rows[row]["words"]))
    results = {}
    for start in range(0, len(rows), size):
        chunk = order[start : start + size]
        longest = rows[chunk[-1]]
        width = next(width for width in WIDTHS if width >= len(longest["words"]))
        filled = [rows[row] for row in chunk] + [longest] * (size - len(chunk))
        batch = stack(filled, dict.fromkeys(longest, width))
        outputs = jax.device_get(function(batch))
        for place, row in enumerate(chunk):
            results[row] = jax.tree.map(operator.itemgetter(place), outputs)
    return [results[row] for row in range(len(rows))]
