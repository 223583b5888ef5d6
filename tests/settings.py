"""Frozen settings for tests."""

from semtag_jax import config
from semtag_jax.config import automatic


def frozen(spec, overrides=None):
    return config.freeze(config.load(spec, overrides))


def completed(spec, overrides=None, pairs=500, earlier=()):
    return automatic.complete(
        frozen(spec, overrides), pairs, dict(earlier), preferred={"parser.family": "seq2seq"}
    )
