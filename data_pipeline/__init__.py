"""Text in, arrays out. Nothing here imports JAX or `semtag_jax`."""

from data_pipeline.errors import InputError, MeaningError
from data_pipeline.settings import AugmentSettings, DataSettings
