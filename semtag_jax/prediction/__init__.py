"""`Parser` and `Parse`: the text side of prediction."""

from semtag_jax.prediction.parse import Parse
from semtag_jax.prediction.parser import Parser
