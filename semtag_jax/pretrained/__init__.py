"""Pretrained encoders. They need the `pretrained` extra, which is imported only on use."""

from semtag_jax.pretrained.encoder import FILES, Pretrained, locate
from semtag_jax.pretrained.frozen import Frozen

__all__ = ["FILES", "Frozen", "Pretrained", "locate"]
