"""Tells a constructor, such as `stateid`, from a functor that only ends like one: `paid`."""

import re

_ORDINARY_WORDS = """acid afraid aid amid android arachnid arid asteroid avid avoid bid braid candid
    centroid covid cuboid devoid did druid ellipsoid eyelid fluid forbid grid hid humanoid humid
    hybrid kid laid lid lipid liquid lucid madrid maid mermaid meteoroid mid morbid opioid orchid
    paid paranoid placid plaid planetoid polaroid pyramid rabid raid rancid rapid rid rigid said
    sigmoid skid solid splendid squid steroid stupid tabloid tepid thyroid timid toroid trapezoid
    valid vivid void"""
_PREFIXES = "in|un|non|pre|post|re|over|under|out|semi|is|not"
_ORDINARY = re.compile(rf"(?:{_PREFIXES})*(?:{'|'.join(_ORDINARY_WORDS.split())})")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def constructed_type(functor: str) -> str:
    """Returns the type that a functor names before a final `id`, or nothing.

    >>> [constructed_type(functor) for functor in ("_stateid", "user_id", "state")]
    ['state', 'user', '']
    """
    name = functor.lstrip("_").lower()
    return name.removesuffix("id").rstrip("_") if name.endswith("id") else ""


def ends_in_ordinary_word(functor: str) -> bool:
    """Returns whether the final `id` belongs to a word, as in `unpaid`, `is_valid` or `onGrid`."""
    words = _WORD.findall(functor)
    return bool(words and _ORDINARY.fullmatch(words[-1].lower()))
