"""The page to try questions on: one file, which loads nothing else."""

import base64
import hashlib
import importlib.resources

import jinja2


def render(name: str, *, answers: bool, needs_table: bool) -> tuple[str, str]:
    """Returns the HTML, and a content security policy that allows only its own script and style."""
    template, script, style = (
        (importlib.resources.files(__name__) / f"page.{kind}").read_text("utf-8")
        for kind in ("html", "js", "css")
    )
    html = jinja2.Template(template, autoescape=True).render(
        name=name, answers=answers, needs_table=needs_table, script=script, style=style
    )
    allowed = f"script-src {_digest(script)}; style-src {_digest(style)}; connect-src 'self'"
    return html, f"default-src 'none'; img-src data:; frame-ancestors 'none'; {allowed}"


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
