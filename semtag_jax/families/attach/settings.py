"""The keys of the attach family."""

import dataclasses
import math
from typing import Any

from semtag_jax.config import Settings
from semtag_jax.families.settings import LinkingSettings, key

# With fewer pairs than this the parser is unsure, and a wide beam is worth reranking.
_SMALL = 5000


@dataclasses.dataclass(frozen=True)
class AttachSettings(LinkingSettings):
    grafted_pairs: int = key("augment.grafted_pairs")

    @classmethod
    def defaults(cls, settings: Settings, pairs: int) -> dict[str, Any]:
        is_small = pairs < _SMALL
        return {
            "augment.grafted_pairs": min(20 * pairs, 20_000),
            "parser.use_tags": False,
            "parser.copying": False,
            "parser.steps": 1000 + 100 * round(math.sqrt(pairs) / 10),
            "parser.size": 128,
            "parser.buckets": 3,
            "parser.word_dropout": max(pairs / 2000, 1.0),
            "decode.beam_size": 20 if is_small else 2,
            "decode.length_penalty": 0.0,
            "decode.rerank": is_small,
            "decode.count_model": is_small,
        }
