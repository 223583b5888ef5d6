"""Rewrites the table of keys in docs/configuration.md from the settings' docstrings and defaults.

python benchmarks/keys_table.py

A key's description is its line under `Attributes:` in the docstring of its settings class.
"""

import collections
import inspect
import pathlib
import re
import sys
from typing import Any

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from semtag_jax.config.settings import TYPES, Settings

PAGE = ROOT / "docs/configuration.md"


def attributes(section: type) -> dict[str, str]:
    """Returns the descriptions in a class's own docstring. Indented lines continue one."""
    block = inspect.cleandoc(section.__doc__ or "").partition("Attributes:\n")[2]
    entries = re.findall(r"(?m)^    (\w+): (.+(?:\n {8}.+)*)", block)
    return {name: " ".join(text.split()) for name, text in entries}


def description(key: str) -> str:
    """Returns what the key's class or a base class says of it, or "" if none describes it."""
    section, _, name = key.rpartition(".")
    values = getattr(Settings(), section) if section else Settings()
    texts = (attributes(base).get(name) for base in type(values).__mro__)
    return next(filter(None, texts), "")


def shown(default: Any) -> str:
    if default is None:
        return "auto"
    if isinstance(default, bool):
        return str(default).lower()
    if isinstance(default, int | float):
        return f"{default:g}"
    return f"`{default}`" if default else ""


def table() -> str:
    """Returns a row for each key. Keys that differ only in their section share one."""
    groups = collections.defaultdict(list)
    for key in TYPES:
        groups[key.rpartition(".")[2], description(key)].append(key)
    defaults = Settings().flat()
    lines = ["| Key | Default | Description |", "| --- | --- | --- |"]
    for (name, text), keys in groups.items():
        sections = ",".join(key.partition(".")[0] for key in keys)
        label = keys[0] if len(keys) == 1 else f"{{{sections}}}.{name}"
        values = [shown(defaults[key]) for key in keys]
        default = values[0] if len(set(values)) == 1 else ", ".join(values)
        lines.append(f"| `{label}` | {default} | {text} |")
    return "\n".join(lines) + "\n"


def page() -> str:
    """Returns the page with the paragraph after `<!-- keys -->` made anew."""
    text = PAGE.read_text(encoding="utf-8")
    return re.sub(r"(<!-- keys -->\n)(?:.+\n)*", lambda match: match[1] + table(), text)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
