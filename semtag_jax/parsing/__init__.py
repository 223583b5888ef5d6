"""`Parser` and `Parse`: the text side of prediction."""

from semtag_jax.parsing.parse import Parse
from semtag_jax.parsing.parser import Parser
