"""The keys of the spans family."""

import dataclasses
import math
from typing import Any

from semtag_jax.config import Settings
from semtag_jax.families.settings import TextSettings, key


@dataclasses.dataclass(frozen=True)
class SpanSettings(TextSettings):
    final_marks: bool = key("data.final_marks")
    pretrained: str = key("parser.pretrained")
    layers: int = key("parser.encoder_layers")
    embedding_dropout: float = key("parser.embedding_dropout")
    value_pairs: int = key("augment.value_pairs")

    @classmethod
    def defaults(cls, settings: Settings, pairs: int) -> dict[str, Any]:
        steps = min(max(100 * math.ceil(0.5 * math.sqrt(pairs)), 600), 20_000)
        # Layers that already fit the pairs would leave a pretrained encoder nothing to learn.
        is_tuned = settings.parser.pretrained and settings.finetune.steps != 0
        return {
            "data.final_marks": False,
            "augment.substitution_pairs": 0,
            "augment.value_pairs": min(2 * pairs, 20_000),
            "parser.use_tags": False,
            "parser.copying": False,
            "parser.steps": max(steps // 5, 300) if is_tuned else steps,
            "parser.size": 192,
            "parser.buckets": 3,
            "parser.embedding_dropout": 0.3,
            "parser.word_dropout": 1.0,
            "parser.weight_decay": 0.1,
            "finetune.steps": steps // 3,
            "finetune.eval_every": steps // 3,
            "finetune.buckets": 4,
            "finetune.learning_rate": 2e-3,
            "finetune.warmup_steps": 50,
            "finetune.weight_decay": 0.1,
            "finetune.word_dropout": 1.0,
            "finetune.pretrained_layers": -1,
            "finetune.pretrained_learning_rate": 2e-4,
            "decode.rerank": False,
            "decode.constrained": False,
            "decode.count_model": False,
            "decode.beam_size": 2,
            "decode.length_penalty": 0.0,
        }
