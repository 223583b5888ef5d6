"""Flax Linen modules. They do no I/O and know no config or corpus."""

from semtag_jax.models.coarse2fine import Coarse2Fine
from semtag_jax.models.lstm import LSTMDecoder, LSTMEncoder
from semtag_jax.models.pretrained import WordVectors
from semtag_jax.models.seq2seq import Seq2Seq
from semtag_jax.models.table_encoder import TableTagger
from semtag_jax.models.tagger import Tagger
from semtag_jax.models.transformer import TransformerDecoder, TransformerEncoder
