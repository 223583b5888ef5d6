"""A config is a `ConfigDict` that users edit. An experiment freezes it into `settings.Settings`."""

from semtag_jax.config.loading import freeze, load, split_spec
from semtag_jax.config.presets import build
from semtag_jax.config.settings import DecodeSettings, Schedule, Settings
from semtag_jax.config.validation import validate
