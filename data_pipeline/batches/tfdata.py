"""The `tfdata` loader: tf.data gathers the batches of a plan."""

import functools
import os
from collections.abc import Iterator, Sequence
from types import ModuleType

import numpy as np

from data_pipeline.batches.buckets import Arrays


@functools.cache
def tensorflow() -> ModuleType:
    """Imports TensorFlow, quietly and with the accelerators left to JAX."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    import tensorflow as tf

    tf.config.set_visible_devices([], "GPU")
    return tf


def batches(
    buckets: Sequence[Arrays], selections: Iterator[tuple[int, np.ndarray]]
) -> Iterator[Arrays]:
    """Yields `buckets[bucket][field][rows]`, for every field, for each (bucket, rows)."""
    tf = tensorflow()
    tensors = tf.nest.map_structure(tf.constant, list(buckets))

    def gather(fields: Arrays, rows: np.ndarray) -> Arrays:
        return {field: tf.gather(values, rows) for field, values in fields.items()}

    def select(bucket: int, rows: np.ndarray) -> Arrays:
        return tf.switch_case(bucket, [functools.partial(gather, t, rows) for t in tensors])

    signature = tf.TensorSpec([], tf.int32), tf.TensorSpec([None, None, None], tf.int32)
    dataset = tf.data.Dataset.from_generator(lambda: selections, output_signature=signature)
    select = tf.autograph.experimental.do_not_convert(select)
    # JAX's asynchronous dispatch already overlaps this with training. A prefetch buffer would only
    # print warnings while an update compiles.
    options = tf.data.Options()
    options.experimental_optimization.inject_prefetch = False
    options.autotune.enabled = False
    return dataset.map(select).with_options(options).as_numpy_iterator()
