import logging

from data_pipeline import InputError
from semtag_jax.cli import commands


def test_no_log_line_or_error_steers_the_terminal(semtag, monkeypatch):
    def run(options):
        logging.getLogger("data_pipeline.files").warning("first\n%s", "a\tb\x1b[2J")
        raise InputError("a\rb")

    monkeypatch.setattr(commands, "report", run)
    _, _, err = semtag("report", "--workdir=run")
    assert err.split("\n") == ["first", r"a\tb\x1b[2J", r"semtag: error: a\rb", ""]
