"""The keys of the coarse2fine family."""

import dataclasses
from typing import Any

from semtag_jax.config import Settings
from semtag_jax.families.settings import FamilySettings, key


@dataclasses.dataclass(frozen=True)
class Coarse2FineSettings(FamilySettings):
    word_vectors: str = key("data.word_vectors")
    word_vector_size: int = key("data.word_vector_size")
    attention_supervision: float = key("parser.attention_supervision")

    @classmethod
    def defaults(cls, settings: Settings, pairs: int) -> dict[str, Any]:
        return {"parser.copying": False, "decode.read_cells": True}
