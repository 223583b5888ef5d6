"""Builds the encoder and the decoder that the settings name."""

import flax.linen as nn

from data_pipeline.batches import Vocabularies
from semtag_jax.encoders.layers import WordVectors
from semtag_jax.families.seq2seq.lstm import LSTMDecoder, LSTMEncoder
from semtag_jax.families.seq2seq.model import Seq2Seq
from semtag_jax.families.seq2seq.settings import Seq2SeqSettings
from semtag_jax.families.seq2seq.transformer import TransformerDecoder, TransformerEncoder


def build(
    settings: Seq2SeqSettings, vocabularies: Vocabularies, pretrained: WordVectors | None
) -> Seq2Seq:
    size, dropout = settings.size, (settings.dropout, settings.dropout_masks == "position")
    transformer = settings.heads, settings.feedforward_size, *dropout
    encoders: dict[str, nn.Module] = {
        "lstm": LSTMEncoder(size, settings.encoder_layers, *dropout),
        "transformer": TransformerEncoder(size, settings.encoder_layers, *transformer),
    }
    decoders: dict[str, nn.Module] = {
        "lstm": LSTMDecoder(size, settings.input_feeding, *dropout),
        "transformer": TransformerDecoder(size, settings.decoder_layers, *transformer),
    }
    return Seq2Seq(
        encoder=encoders[settings.encoder],
        decoder=decoders[settings.decoder],
        num_words=len(vocabularies.words),
        num_tokens=len(vocabularies.tokens),
        size=size,
        use_tags=settings.use_tags,
        embedding_dropout=settings.embedding_dropout,
        pretrained=pretrained,
        copying=settings.copying,
    )
