"""The keys of the seq2seq family."""

import dataclasses
from typing import Any

from semtag_jax.config import Settings, presets
from semtag_jax.families.settings import LinkingSettings, key


@dataclasses.dataclass(frozen=True)
class Seq2SeqSettings(LinkingSettings):
    encoder: str = key("parser.encoder")
    decoder: str = key("parser.decoder")
    pretrained: str = key("parser.pretrained")
    encoder_layers: int = key("parser.encoder_layers")
    decoder_layers: int = key("parser.decoder_layers")
    heads: int = key("parser.heads")
    feedforward_size: int = key("parser.feedforward_size")
    input_feeding: bool = key("parser.input_feeding")
    copying: bool = key("parser.copying")
    attention_supervision: float = key("parser.attention_supervision")
    dropout_masks: str = key("parser.dropout_masks")
    embedding_dropout: float = key("parser.embedding_dropout")
    label_smoothing: float = key("parser.label_smoothing")
    constrained: bool = key("decode.constrained")
    geca_pairs: int = key("augment.geca_pairs")
    geca_spans: int = key("augment.geca_spans")
    geca_share: float = key("augment.geca_share")
    substitution_pairs: int = key("augment.substitution_pairs")
    recombination: tuple[str, ...] = key("augment.recombination")
    concat_size: int = key("augment.concat_size")

    @classmethod
    def defaults(cls, settings: Settings, pairs: int) -> dict[str, Any]:
        """Returns the values of the presets, such as `best`, which were tuned for this family."""
        return presets.values_of(settings.presets)

    def keys(self) -> set[str]:
        keys = super().keys()
        if "transformer" not in (self.encoder, self.decoder):
            keys -= {"parser.heads", "parser.feedforward_size"}
        if self.decoder != "lstm":
            keys -= {"parser.input_feeding"}
        return keys
