"""The keys of the spans family."""

import dataclasses
import math
from typing import Any

from semtag_jax.config import Settings
from semtag_jax.config.settings import SMALL_ENCODER
from semtag_jax.families.settings import TextSettings, key

# With fewer pairs, dev is too small to choose a checkpoint, and compiling takes most of the time.
_FEW_PAIRS = 1000
_VERY_FEW_PAIRS = 300
# Beyond this, the vectors of the pairs and of the synthetic ones would take gigabytes.
_MOST_PAIRS_TO_ENCODE = 20_000


@dataclasses.dataclass(frozen=True)
class SpanSettings(TextSettings):
    final_marks: bool = key("data.final_marks")
    pretrained: str = key("parser.pretrained")
    layers: int = key("parser.encoder_layers")
    embedding_dropout: float = key("parser.embedding_dropout")
    value_pairs: int = key("augment.value_pairs")
    shared_features: bool = key("parser.shared_features")

    @classmethod
    def defaults(cls, settings: Settings, pairs: int) -> dict[str, Any]:
        steps = min(max(100 * math.ceil(0.5 * math.sqrt(pairs)), 600), 20_000)
        pretrained = settings.parser.pretrained
        if pretrained is None:
            pretrained = SMALL_ENCODER if pairs <= _MOST_PAIRS_TO_ENCODE else ""
        if pretrained:  # Less is left to learn.
            steps = min(max(50 * math.ceil(pairs / 100), 300), steps)
        return {
            "data.final_marks": False,
            "augment.value_pairs": min(max(2 * pairs, 360), 20_000),
            "parser.pretrained": pretrained,
            "parser.shared_features": True,
            "parser.use_tags": False,
            "parser.copying": False,
            "parser.steps": steps,
            "parser.eval_every": steps if pairs < _FEW_PAIRS else steps // 2,
            "parser.warmup_steps": min(steps // 10, 100),
            "parser.size": 128 if pairs < _FEW_PAIRS else 192,
            "parser.batch_size": 24 if pretrained and pairs < _VERY_FEW_PAIRS else 32,
            "parser.buckets": 1 if pairs < _FEW_PAIRS else 3,
            "parser.embedding_dropout": 0.3,
            "parser.word_dropout": 1.0,
            "parser.weight_decay": 0.1,
            "finetune.steps": 0,
            "finetune.eval_every": steps // 3,
            "finetune.buckets": 4,
            "finetune.learning_rate": 2e-3,
            "finetune.warmup_steps": 50,
            "finetune.weight_decay": 0.1,
            "finetune.word_dropout": 1.0,
            "finetune.pretrained_layers": -1,
            "finetune.pretrained_learning_rate": 2e-4,
            "decode.beam_size": 4,
            "decode.length_penalty": 0.0,
        }
