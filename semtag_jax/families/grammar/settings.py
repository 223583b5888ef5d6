"""The keys of the grammar family."""

import dataclasses
from typing import Any

from semtag_jax.config import Settings
from semtag_jax.families.settings import TextSettings


@dataclasses.dataclass(frozen=True)
class GrammarSettings(TextSettings):
    """The model has no layers, so it has no size and no dropout."""

    def keys(self) -> set[str]:
        return super().keys() - {"parser.size", "parser.dropout"}

    @classmethod
    def defaults(cls, settings: Settings, pairs: int) -> dict[str, Any]:
        return {
            "parser.size": None,
            "parser.use_tags": False,
            "parser.copying": False,
            "parser.steps": 400,
            "parser.eval_every": 400,
            "parser.batch_size": 64,
            "parser.buckets": 1,
            "parser.learning_rate": 0.2,
            "parser.warmup_steps": 10,
            "parser.clip_norm": 5.0,
            "decode.length_penalty": 0.0,
        }
