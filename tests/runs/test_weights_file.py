import jax
import numpy as np

from semtag_jax.runs import weights_file

PARAMS = {"b": {"z": np.float32(2), "a": np.ones((2, 0), np.float16)}, "a": np.arange(3), "c": {}}


def test_what_flax_writes_is_read_without_it():
    read = weights_file.from_bytes(weights_file.to_bytes(PARAMS))
    jax.tree.map(lambda a, b: np.testing.assert_array_equal(a, b, strict=True), read, PARAMS)


def test_shapes_are_listed_in_the_order_of_jax():
    assert weights_file.shapes(PARAMS) == " ".join(str(x.shape) for x in jax.tree.leaves(PARAMS))
