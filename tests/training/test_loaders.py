import numpy as np
import pytest

from data_pipeline.batches.buckets import BatchPlan
from semtag_jax.training.loaders import Feed


def buckets(offset):
    return [
        {"words": offset + np.arange(n * w, dtype=np.int32).reshape(n, w), "links": np.eye(n) > 0}
        for n, w in ((7, 2), (5, 3))
    ]


@pytest.mark.parametrize("loader", ["tfdata", "resident"])
def test_a_loader_gathers_each_members_own_rows_from_any_step(loader):
    if loader == "tfdata":
        pytest.importorskip("tensorflow")
    members, plans = [buckets(0), buckets(100)], [BatchPlan((7, 5), 4, seed) for seed in (3, 4)]
    steps = range(5, 15)
    for step, batch in zip(steps, Feed(members, plans).batches(loader, steps), strict=True):
        for member, plan in enumerate(plans):
            (bucket, rows), real = plan(step), batch["weight"][:, member] > 0
            for field, values in members[member][bucket].items():
                np.testing.assert_array_equal(
                    np.asarray(batch[field])[:, member][real], values[rows]
                )
