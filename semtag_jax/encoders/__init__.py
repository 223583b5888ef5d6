"""Pretrained encoders: words in, a vector for each word out."""
