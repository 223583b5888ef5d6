"""Pretrained encoders. They need the `pretrained` extra, which is imported only on use."""
