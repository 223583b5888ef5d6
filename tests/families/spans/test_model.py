"""Prediction in NumPy must compute what training does in JAX, on padded batches."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from data_pipeline import text
from data_pipeline.batches import Vocabulary, stack
from semtag_jax.families.spans import loss, traits, weights
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.inputs import SharedInputs
from semtag_jax.families.spans.model import NUMPY, Backend, SpanModel
from semtag_jax.families.spans.parts import Request
from semtag_jax.families.spans.rows import FrameRows, common_features
from semtag_jax.families.spans.settings import SpanSettings
from tests.settings import frozen

JAX = Backend(jnp, loss.bilstm, NUMPY.dropout)


def scores(backend, params, roots, row):
    model = SpanModel(backend, params, roots)
    states = model.states(row)
    return states, model.labels(row, states), model.cuts(states), *model.arguments(row, states)


@pytest.mark.parametrize(("layers", "shares"), [(2, True), (1, False)])
def test_one_row_in_numpy_scores_as_it_does_in_a_batch_in_jax(tea_and_ports, layers, shares):
    random, pairs = np.random.default_rng(0), tea_and_ports.pairs
    carriers = traits.carriers(pairs) if shares else None
    catalogue = Catalogue.from_json(tea_and_ports.catalogue.to_json() | {"carriers": carriers})
    words = Vocabulary.of(map(text.folded, pair.pieces) for pair in pairs)
    frame_rows = FrameRows(words, common_features(pair.pieces for pair in pairs), catalogue)
    rows = []
    for pair in pairs[1], pairs[3], pairs[5]:
        row = frame_rows.training(pair)[0]
        if shares:
            row |= SharedInputs(catalogue).rows([Request(tuple(pair.pieces), pair.now)])[0]
            row["vectors"] = random.normal(size=(len(pair.pieces), 6)).astype(np.float16)
            row["summary"] = random.normal(size=(1, 6)).astype(np.float16)
        rows.append(row)
    keys = {"parser.size": 8, "parser.encoder_layers": layers, "parser.shared_features": shares}
    settings = SpanSettings.of(frozen("custom").with_values(keys))
    params = jax.tree.map(  # Many weights start at zero, where they would hide a difference.
        lambda x: x + 0.1 * random.standard_normal(x.shape, np.float32),
        weights.initial(settings, frame_rows, rows[0], pairs=1000, seed=0),
    )

    batched = jax.jit(lambda p, batch: scores(JAX, p, frame_rows.roots, batch))(params, stack(rows))
    for index, row in enumerate(rows):
        for alone, padded in zip(
            scores(NUMPY, params, frame_rows.roots, row), batched, strict=True
        ):
            if alone is not None:
                unpadded = np.asarray(padded)[index][tuple(map(slice, alone.shape))]
                assert_allclose(alone, unpadded, rtol=1e-4, atol=1e-4)
