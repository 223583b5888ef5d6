"""Pretrained encoders. They need the `pretrained` extra, which is imported only on use."""

from semtag_jax.families.pretrained.encoder import FILES, Pretrained, locate
from semtag_jax.families.pretrained.frozen import Frozen
from semtag_jax.families.pretrained.vectors import word_vectors

__all__ = ["FILES", "Frozen", "Pretrained", "locate", "word_vectors"]
