"""The public name of the pairs that `entities.learn_marker_linker` takes."""

from data_pipeline.files import Example as Example
