"""Frozen settings for tests."""

from semtag_jax import config
from semtag_jax.config import automatic
from semtag_jax.families.seq2seq.settings import Seq2SeqSettings


def frozen(spec, overrides=None):
    return config.freeze(config.load(spec, overrides))


def completed(spec, overrides=None, pairs=500):
    settings = frozen(spec, overrides)
    defaults = Seq2SeqSettings.defaults(settings, pairs) | {"parser.family": "seq2seq"}
    return automatic.complete(settings, pairs, defaults)
