"""The settings of a run. docs/configuration.md describes every key."""

from semtag_jax.config.defaults import (
    base,
    complete,
    consequential,
    differences,
    flatten,
    restore,
    with_loader,
)
from semtag_jax.config.loading import load, override, split_spec
from semtag_jax.config.presets import build
from semtag_jax.config.validation import validate, validate_values

__all__ = [
    "base",
    "build",
    "complete",
    "consequential",
    "differences",
    "flatten",
    "load",
    "override",
    "restore",
    "split_spec",
    "validate",
    "validate_values",
    "with_loader",
]
