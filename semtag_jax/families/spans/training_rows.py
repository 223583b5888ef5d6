"""Puts the real and the synthetic pairs in the buckets that the training loop reads."""

from collections.abc import Iterable, Sequence

import numpy as np

from data_pipeline.batches import Arrays, make_buckets
from semtag_jax.families.pretrained import PretrainedInput
from semtag_jax.families.spans import synthetic
from semtag_jax.families.spans.parts import Aligned, Joined, Request
from semtag_jax.families.spans.reading import RequestReader
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.layers import word_dropout

_MOST_JOINED = 500
# Shapes are rounded up to a multiple of this, so that a run on a few more pairs compiles nothing.
_STEP = 4
_LEAST_WIDTH = 16

# What the model reads of an utterance, and a row for each thing that the utterance teaches.
_Rows = tuple[Request, list[Arrays]]


def buckets(
    reader: RequestReader,
    pretrained: PretrainedInput,
    aligned: Sequence[Aligned],
    joined: Sequence[Joined] | None,
    stage: str,
) -> list[Arrays]:
    """Returns a row for each frame, nested or not, and those that teach labels and cuts.

    `joined` has the real utterances of several requests, or is None if no meaning can be several.
    """
    schedule, real = getattr(reader.settings, stage), _of_pairs(reader.rows, aligned)
    # A long synthetic pair would only widen every row of its bucket.
    width = _rounded(max(_LEAST_WIDTH, *(len(pair.pieces) for pair in aligned)))
    made_up = [rows for rows in _made_up(reader, aligned, joined) if len(rows[0].pieces) <= width]
    inputs = reader.shared_inputs(request for request, _ in [*real, *made_up])
    states = pretrained.training_states((request.words for request in inputs), stage)
    rows = [
        row | inputs[request] | states[request.words]
        for request, some in [*real, *made_up]
        for row in some
    ]
    # A word's rarity is counted once for each real pair.
    rows = word_dropout.with_rates(rows, [some[0] for _, some in real], schedule.word_dropout)
    return [
        {name: _padded(array) for name, array in bucket.items()}
        for bucket in make_buckets(rows, ["words"], schedule.buckets)
    ]


def _made_up(
    reader: RequestReader, aligned: Sequence[Aligned], joined: Sequence[Joined] | None
) -> list[_Rows]:
    rows, settings = reader.rows, reader.settings
    count = settings.augment.value_pairs
    synthesizer = synthetic.Synthesizer.of(aligned, rows.catalogue, settings.seed)
    made_up = _of_pairs(rows, synthesizer.varied(count, reshape=joined is not None))
    if settings.parser.shared_features:
        described = synthetic.descriptions(rows.catalogue)
        made_up += [(Request(tuple(p.pieces)), [rows.label_only(p)]) for p in described] * 2
    if joined is not None:
        made_up += _of_pairs(rows, synthesizer.additions())
        utterances = [*joined, *synthesizer.joined(min(count // 3, _MOST_JOINED))]
        made_up += [(Request(tuple(u.pieces)), [rows.cuts_only(u)]) for u in utterances]
    return made_up


def _of_pairs(rows: FrameRows, pairs: Iterable[Aligned]) -> list[_Rows]:
    return [(Request(tuple(pair.pieces), pair.now), rows.training(pair)) for pair in pairs]


def _padded(array: np.ndarray) -> np.ndarray:
    """Rounds up a bucket's second axis, which is of words or slots, unless a row has just one."""
    length = array.shape[1]
    if length in (1, _rounded(length)):
        return array
    return np.pad(array, [(0, 0), (0, _rounded(length) - length), *[(0, 0)] * (array.ndim - 2)])


def _rounded(length: int) -> int:
    return -(-length // _STEP) * _STEP
