"""`semtag serve`."""

import argparse
import importlib.util
import secrets

from data_pipeline import InputError
from data_pipeline.files import read_lines
from data_pipeline.files.table import read_table
from semtag_jax.cli import opening


def serve(options: argparse.Namespace) -> None:
    if not all(map(importlib.util.find_spec, ("fastapi", "uvicorn"))):
        raise InputError(
            "serve needs FastAPI and uvicorn. Install the `serve` extra, or an export's "
            "requirements-serve.txt."
        )
    from semtag_jax import serving

    table = read_table(options.table) if options.table else None
    # Batches are padded, and a server's are seldom full.
    parser = opening.parser(options, batch_size=16)
    examples = read_lines(options.examples) if options.examples else None
    origin = serving.ParserOrigin(options.workdir, examples, key=secrets.token_urlsafe(12))
    values = opening.values(options, parser)
    serving.serve(parser, options.host, options.port, table, values, origin)
