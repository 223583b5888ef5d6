"""Prediction for the families whose parser writes a meaning token by token: Eq. 7–8 and a beam."""

import functools
from collections.abc import Sequence

import flax.linen as nn
import jax
import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline.batches import Arrays, Instance, Vocabularies, stack
from semtag_jax.config import DecodeSettings
from semtag_jax.families.predictor import Candidate
from semtag_jax.layers import inference


def search(
    members: Sequence[inference.Member],
    questions: Sequence[Instance],
    vocabularies: Vocabularies,
    settings: DecodeSettings,
    rules: inference.Rules | None = None,
) -> list[list[Candidate]]:
    """Returns each question's beam, with tokens in place of their ids."""
    beams = inference.decode(
        members,
        beam_size=settings.beam_size,
        max_length=settings.max_length,
        rules=rules,
        batch_size=settings.batch_size,
    )
    return [
        [
            Candidate(vocabularies.written(ids.tolist(), question), log_prob, finished)
            for ids, log_prob, finished in beam
        ]
        for question, beam in zip(questions, beams, strict=True)
    ]


def attention(
    model: nn.Module, params: PyTree, rows: Sequence[Arrays]
) -> tuple[np.ndarray, PyTree]:
    """Returns what `Predictor.attention` does, with the decoder forced along each row's target."""
    return jax.device_get(_forced(model, params, stack(rows)))


@functools.partial(jax.jit, static_argnums=0)
def _forced(model: nn.Module, params: PyTree, batch: Arrays) -> tuple[Array, PyTree]:
    (_, weights), sown = model.apply(params, batch, mutable="intermediates")
    return weights, sown
