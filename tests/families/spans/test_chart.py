import itertools

import numpy as np
import pytest

from semtag_jax.families.spans.chart import likely_spans, span_scores
from semtag_jax.families.spans.loss import log_partition

SCORES = np.random.default_rng(0).normal(size=(4, 3, 2)).astype(np.float32)


def sets_of_spans(first=0):
    yield ()
    for start, end in itertools.combinations(range(first, len(SCORES) + 1), 2):
        for slot, rest in itertools.product(range(2), sets_of_spans(end)):
            yield (start, end, slot), *rest


def score(start, end, slot):
    return SCORES[start, 0, slot] + SCORES[start:end, 1, slot].sum() + SCORES[end - 1, 2, slot]


WEIGHTS = {each: np.exp(sum(score(*span) for span in each)) for each in sets_of_spans()}
TOTAL = sum(WEIGHTS.values())


def test_the_partition_sums_over_every_set_of_spans_that_do_not_overlap():
    assert log_partition(SCORES) == pytest.approx(np.log(TOTAL), rel=1e-5)
    assert likely_spans(span_scores(SCORES))[1][0] == pytest.approx(np.log(TOTAL), rel=1e-5)


def test_the_likely_spans_are_those_with_large_marginals():
    spans = sorted({span for each in WEIGHTS for span in each})
    likely = [s for s in spans if sum(w for e, w in WEIGHTS.items() if s in e) > 0.005 * TOTAL]
    assert 0 < len(likely) < len(spans)
    spans, _ = likely_spans(span_scores(SCORES))
    assert spans == [(*s, pytest.approx(score(*s), abs=1e-5)) for s in likely]
