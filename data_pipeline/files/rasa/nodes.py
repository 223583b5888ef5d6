"""YAML as nodes, which know their lines and leave an intent such as `no` as text."""

import pathlib

import yaml

from data_pipeline import InputError

MAX_ADDED_BY_ALIASES = 1_000_000

_MERGE = "tag:yaml.org,2002:merge"


def documents(path: pathlib.Path, text: str) -> list[yaml.Node]:
    try:
        roots = list(yaml.compose_all(text, yaml.SafeLoader))
        size = sum(_size(root, {}) for root in roots)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        where = f"{path}, line {mark.line + 1}" if mark else path
        cause = " ".join(str(problem).split())
        raise InputError(f"{where}: not valid YAML ({cause}). Correct it there.") from None
    except RecursionError:
        raise InputError(f"{path}: the YAML is nested too deeply. Flatten it.") from None
    if size > len(text) + MAX_ADDED_BY_ALIASES:
        raise InputError(
            f"{path}: its YAML aliases add over {MAX_ADDED_BY_ALIASES:,} characters. Use fewer."
        )
    return roots


def origin(path: pathlib.Path, node: yaml.Node) -> str:
    return f"{path}, line {node.start_mark.line + 1}"


def text(node: yaml.Node | None) -> str:
    """Returns the words of a scalar, or "" for any other node."""
    return " ".join(node.value.split()) if isinstance(node, yaml.ScalarNode) else ""


def fields(path: pathlib.Path, node: yaml.Node) -> dict[str, yaml.Node]:
    """Returns a mapping's values by their lower-cased keys, with those that `<<` merges in."""
    merged: dict[str, yaml.Node] = {}
    written: dict[str, yaml.Node] = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if key.tag == _MERGE:
            for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                merged = fields(path, source) | merged
        elif (name := text(key).lower()) in written:
            raise InputError(
                f"{origin(path, key)}: the key {name!r} appears twice, so one would be lost. "
                "Join the two, or start a new item with '- '."
            )
        else:
            written[name] = value
    return merged | written


def _size(node: yaml.Node, sizes: dict[int, int]) -> int:
    """Returns how many characters a node has with its aliases written out."""
    if id(node) not in sizes:
        if isinstance(node, yaml.ScalarNode):
            sizes[id(node)] = len(node.value) + 1
        else:
            is_mapping = isinstance(node, yaml.MappingNode)
            children = [part for item in node.value for part in item] if is_mapping else node.value
            sizes[id(node)] = 1 + sum(_size(child, sizes) for child in children)
    return sizes[id(node)]
