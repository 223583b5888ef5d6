"""Writes a user's text so that a terminal, a table or TeX shows it and does not obey it."""

import json
import re
from typing import Any

# Control characters, Unicode's line breaks, and the marks that reverse the text after them.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MARKDOWN_SPECIAL = re.compile(r"[\\|`*_<\[&$~]")
_TEX = str.maketrans(
    {special: "\\" + special for special in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"±": r"$\pm$", "–": "--"}
)


def for_terminal(text: str) -> str:
    r"""Returns the text as one line with no tab, so it is also a cell of a TSV file.

    >>> print(for_terminal("Zoë\t\x1b[2J"))
    Zoë\t\x1b[2J
    """
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def lines_for_terminal(text: str) -> str:
    """Is `for_terminal` for a message of several lines."""
    return "\n".join(map(for_terminal, text.split("\n")))


def json_for_terminal(value: Any) -> str:
    """Returns a line of JSON in which letters stay readable. JSON alone lets some controls by."""
    text = json.dumps(value, ensure_ascii=False)
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def for_markdown(text: str) -> str:
    """Returns the text as a cell of a Markdown table."""
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", for_terminal(text))


def for_tex(text: str) -> str:
    r"""Returns the text as LaTeX.

    >>> print(for_tex("R&D 5%"))
    R\&D 5\%
    """
    return for_terminal(text).translate(_TEX)
