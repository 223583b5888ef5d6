"""Prediction in NumPy must compute what training does in JAX, on padded batches."""

import operator

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose

from data_pipeline import text
from data_pipeline.batches import Vocabulary, stack
from semtag_jax.families.spans import traits, weights
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.inputs import SharedInputs
from semtag_jax.families.spans.model import SpanModel
from semtag_jax.families.spans.parts import Request
from semtag_jax.families.spans.rows import FrameRows, common_features
from semtag_jax.families.spans.scoring import Scorer
from semtag_jax.families.spans.settings import SpanSettings
from tests.settings import frozen


def in_jax(params, roots, batch):
    model = SpanModel(lambda x, rate, per_sequence: x, params, roots)
    states = model.states(batch)
    return model.labels(batch, states), model.cuts(states), model.arguments(batch, states)


def assert_close(alone, padded):
    assert (alone is None) == (padded is None)
    if alone is not None:
        assert_allclose(alone, padded[tuple(map(slice, alone.shape))], rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(("layers", "shares"), [(2, True), (1, False)])
def test_one_row_in_numpy_scores_as_it_does_in_a_batch_in_jax(tea_and_ports, layers, shares):
    random, pairs = np.random.default_rng(0), tea_and_ports.pairs
    carriers = traits.carriers(pairs) if shares else None
    catalogue = Catalogue.from_json(tea_and_ports.catalogue.to_json() | {"carriers": carriers})
    words = Vocabulary.of(map(text.folded, pair.pieces) for pair in pairs)
    frame_rows = FrameRows(words, common_features(pair.pieces for pair in pairs), catalogue)
    rows = []
    for pair in pairs[1], pairs[3], pairs[5], pairs[1]:
        row = frame_rows.training(pair)[0]
        if shares:
            row |= SharedInputs(catalogue).rows([Request(tuple(pair.pieces), pair.now)])[0]
            row["vectors"] = random.normal(size=(len(pair.pieces), 6)).astype(np.float16)
            row["likeness"] += (
                random.random(row["likeness"].shape) * (row["like_names"] > 0)[..., None]
            )
            row["summary"] = random.normal(size=(1, 6)).astype(np.float16)
        else:
            row["tuned"] = row["states"] = random.normal(size=(len(pair.pieces), 6))
        rows.append(row)
    keys = {"parser.size": 8, "parser.encoder_layers": layers, "parser.shared_features": shares}
    settings = SpanSettings.of(frozen("custom").with_values(keys))
    params = jax.tree.map(  # Many weights start at zero, where they would hide a difference.
        lambda x: x + 0.1 * random.standard_normal(x.shape, np.float32),
        weights.initial(settings, frame_rows, rows[0], pairs=1000, seed=0),
    )

    scorer = Scorer(params, frame_rows)
    requests = scorer.requests(rows)
    frames = [
        (index, label, start, len(row["words"]) - cut)
        for index, row in enumerate(rows)
        for label in catalogue.labels
        for start, cut in [(0, 0), (1, 0), (0, 1), (1, len(row["words"]) - 2)]
    ]
    batch = stack([frame_rows.frame(rows[index], *site) for index, *site in frames])
    batched = jax.device_get(jax.jit(lambda: in_jax(params, frame_rows.roots, batch))())
    for place, (index, label, start, end) in enumerate(frames):
        labels, cuts, padded = jax.tree.map(operator.itemgetter(place), batched)
        assert_close(requests[index].labels, labels)
        assert_close(requests[index].cuts, cuts)
        alone = scorer.arguments(requests[index], label, start, end)
        assert_close(alone.spans, padded.spans[start:])
        assert_close(alone.constants, padded.constants)
        assert_close(alone.supports, padded.supports[start:] if shares else None)
