"""The page's HTML: one file for every parser, which loads nothing else."""

import base64
import hashlib
import importlib.resources

# Each may use the names of those before it.
_SCRIPTS = ("elements.js", "requests.js", "arcs.js", "corrections.js", "answer.js", "page.js")


def render() -> tuple[str, str]:
    """Returns the HTML, and a content security policy that allows only its own script and style."""
    script, style = "\n".join(['"use strict";', *map(_read, _SCRIPTS)]), _read("page.css")
    html = _read("page.html").replace("<style>", f"<style>{style}")
    html = html.replace("<script>", f"<script>{script}")
    allowed = f"script-src {_digest(script)}; style-src {_digest(style)}; connect-src 'self'"
    return html, f"default-src 'none'; img-src data:; frame-ancestors 'none'; {allowed}"


def _read(name: str) -> str:
    return (importlib.resources.files(__package__) / "static" / name).read_text("utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
