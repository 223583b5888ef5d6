"""Reads `--config=NAME:PRESETS` and `--config.KEY=VALUE`."""

import ast
import pathlib
import re
import runpy
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from data_pipeline import InputError
from data_pipeline.files import paths
from semtag_jax.config.settings import Settings, flatten, type_of

if TYPE_CHECKING:
    from ml_collections import ConfigDict

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_EXPECTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    tuple: "values with commas between them, or a Python tuple",
}


def load(spec: str, overrides: Mapping[str, str] | None = None) -> "ConfigDict":
    """Returns the config for a file or a shipped name, with presets after a colon.

    >>> load("demo:base", {"seed": "3"}).presets
    ('lstm', 'base', 'short')
    """
    from ml_collections import ConfigDict  # Prediction does without it.

    name, presets = split_spec(spec)
    path = _find(name)
    try:
        config = runpy.run_path(str(path))["get_config"](presets)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{path} must define get_config(presets), and it fails with {error!r}"
        ) from error
    if not isinstance(config, ConfigDict) or "presets" not in config:
        raise InputError(f"get_config in {path} must return what semtag_jax.config.build returns")
    config.name = config.name or path.stem
    config.update_from_flattened_dict(read_values(overrides or {}))
    return config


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


def freeze(config: "ConfigDict") -> Settings:
    return Settings().with_values(flatten(config.to_dict()))


def load_plugin(name: paths.Name) -> None:
    """Runs a Python file for the formalisms, corpora and families that it adds."""
    try:
        runpy.run_path(str(paths.local(name)))
    except Exception as error:
        raise InputError(f"the plugin {name} fails with {error!r}") from error


def split_spec(spec: str) -> tuple[str, str]:
    """Returns the name and the presets of "NAME:PRESETS". A colon inside a path is left alone."""
    match = re.fullmatch(r"(.*):([^:/\\]*)", spec)
    return (match[1], match[2]) if match else (spec, "")


def _find(name: str) -> pathlib.Path:
    package = pathlib.Path(__file__).parents[1]
    # The configs are inside an installed package, and beside it in a checkout.
    shipped = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    names = sorted(path.stem for path in shipped.glob("*.py"))
    path = shipped / f"{name}.py" if name in names else paths.local(name)
    if not path.is_file():
        raise InputError(
            f"there is no config file {name}. Give a path or one of {', '.join(names)}."
        )
    return path


def _read(text: str, kind: type) -> Any:
    if kind is bool:
        return _BOOLEANS[text.lower()]
    if kind is not tuple:
        return kind(text)
    if not text.startswith(("(", "[")):
        return tuple(part for part in text.split(",") if part)
    value = ast.literal_eval(text)
    return (value,) if isinstance(value, str) else tuple(value)
