"""Semantic parsing that generalises compositionally, by semantic tagging."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from data_pipeline import InputError
    from data_pipeline.table import Table
    from semtag_jax.prediction import Parse, Parser

__version__ = "0.1.0"
__all__ = ["InputError", "Parse", "Parser", "Table"]

_MODULES = {
    "InputError": "data_pipeline.errors",
    "Parse": "semtag_jax.prediction.parse",
    "Parser": "semtag_jax.prediction.parser",
    "Table": "data_pipeline.table",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `from semtag_jax import em` loads nothing but JAX."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)
