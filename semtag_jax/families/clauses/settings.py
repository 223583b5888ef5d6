"""The keys of the clauses family."""

import dataclasses
import math
from typing import Any

from semtag_jax.config import Settings
from semtag_jax.config.settings import SMALL_ENCODER
from semtag_jax.families.settings import FamilySettings, key


@dataclasses.dataclass(frozen=True)
class ClauseSettings(FamilySettings):
    """The model is log-linear, so it has no size and no dropout."""

    database: str = key("data.database")
    pretrained: str = key("parser.pretrained")

    def keys(self) -> set[str]:
        return super().keys() - {"parser.size", "parser.dropout"}

    @classmethod
    def defaults(cls, settings: Settings, pairs: int) -> dict[str, Any]:
        steps = min(max(50 * math.ceil(pairs / 100), 200), 3000)
        return {
            "augment.substitution_pairs": 0,
            "parser.pretrained": SMALL_ENCODER,
            "parser.size": None,
            "parser.use_tags": False,
            "parser.copying": False,
            "parser.steps": steps,
            "parser.eval_every": steps,
            "parser.buckets": 1,
            "parser.learning_rate": 0.05,
            "parser.warmup_steps": 10,
            "parser.clip_norm": 5.0,
            "finetune.steps": 0,
            "decode.rerank": False,
            "decode.constrained": False,
            "decode.count_model": False,
            "decode.read_cells": False,
            "decode.beam_size": 1,
            "decode.length_penalty": 0.0,
        }
