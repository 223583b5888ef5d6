import numpy as np
import pytest

from data_pipeline.batching import BatchPlan
from semtag_jax.training import loaders


@pytest.mark.parametrize("loader", ["tfdata", "resident"])
def test_a_loader_gathers_the_plans_rows_from_any_step(loader):
    if loader == "tfdata":
        pytest.importorskip("tensorflow")
    buckets = [
        {"words": np.arange(n * width, dtype=np.int32).reshape(n, width), "links": np.eye(n) > 0}
        for n, width in ((7, 2), (5, 3))
    ]
    plan, steps = BatchPlan((7, 5), batch_size=4, seed=3), range(5, 15)
    for step, batch in zip(steps, loaders.batches(loader, buckets, plan, steps), strict=True):
        bucket, rows = plan(step)
        for field, values in buckets[bucket].items():
            np.testing.assert_array_equal(
                np.asarray(batch[field])[batch["weight"] > 0], values[rows]
            )
