import collections

import numpy as np
import pytest

from data_pipeline.batches.buckets import BatchPlan, make_buckets, stack


def test_stacking_pads_every_axis_with_zeros():
    rows = [{"x": np.ones((1, 2), int)}, {"x": np.full((2, 1), 2)}]
    assert stack(rows)["x"].tolist() == [[[1, 1], [0, 0]], [[2, 0], [2, 0]]]
    assert stack(rows, {"x": 5})["x"].shape == (2, 5, 2)


@pytest.mark.parametrize("longest", [20, 300])
def test_buckets_keep_every_example_whole_and_save_padding(longest):
    lengths = np.random.default_rng(0).integers(1, longest, (1500, 2))
    rows = [{"a": np.full(n, i + 1), "b": np.ones(m)} for i, (n, m) in enumerate(lengths)]
    buckets = make_buckets(rows, ["a", "b"], 4)
    found = {
        a[0] - 1: [np.count_nonzero(a), np.count_nonzero(b)]
        for bucket in buckets
        for a, b in zip(bucket["a"], bucket["b"], strict=True)
    }
    assert len(buckets) <= 4
    assert found == dict(enumerate(lengths.tolist()))
    assert sum(b["a"].size + b["b"].size for b in buckets) < 0.8 * 1500 * 2 * longest


def test_every_example_is_drawn_equally_often_in_full_batches():
    plan = BatchPlan((13, 2, 45), batch_size=6, seed=0)
    batches = list(map(plan, range(60)))
    counts = collections.Counter((bucket, row) for bucket, rows in batches for row in rows)
    assert {len(rows) for _, rows in batches} == {6}
    assert len(counts) == 60
    assert set(counts.values()) == {6}


def test_a_batch_depends_only_on_the_seed_and_the_step():
    def rows(seed, steps):
        return [BatchPlan((50, 30), 8, seed)(step)[1].tolist() for step in steps]

    assert rows(1, range(40))[::-1] == rows(1, reversed(range(40)))
    assert rows(1, range(5)) != rows(2, range(5))
