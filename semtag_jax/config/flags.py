"""Reads the text of `--config.KEY=VALUE`."""

import ast
from collections.abc import Mapping
from typing import Any

from data_pipeline import InputError
from semtag_jax.config.settings import type_of

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_EXPECTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    tuple: "values with commas between them, or a Python tuple",
}


def read_values(texts: Mapping[str, str]) -> dict[str, Any]:
    """Returns the value of each dotted key, in that key's own type."""
    values = {}
    for key, text in texts.items():
        kind = type_of(key)
        try:
            values[key] = _read(text, kind)
        except (ValueError, KeyError, SyntaxError, TypeError):
            raise InputError(f"{key} takes {_EXPECTED[kind]}, not {text!r}") from None
    return values


def _read(text: str, kind: type) -> Any:
    if kind is bool:
        return _BOOLEANS[text.lower()]
    if kind is not tuple:
        return kind(text)
    if not text.startswith(("(", "[")):
        return tuple(part for part in text.split(",") if part)
    value = ast.literal_eval(text)
    return (value,) if isinstance(value, str) else tuple(value)
