"""Opens the parser that a command's options name."""

import argparse

from data_pipeline.entities.current_names import CurrentNames
from semtag_jax import heartbeat, runtime
from semtag_jax.config import loading
from semtag_jax.prediction import Parser, situations


@heartbeat.stage("loading the parser")
def parser(options: argparse.Namespace, *, scored: bool = False, **decode: object) -> Parser:
    """`decode` has the command's own values of those keys, which its flags override."""
    database = getattr(options, "database", None)
    loaded = Parser.load(
        options.workdir, ensemble=options.ensemble, database=database, scored=scored
    )
    if "jax" in loaded.predictors[0].packages:
        runtime.cache_compiled_programs()
    # The run's own values of these describe its training files.
    reading = {"data.columns": (), "data.skip_bad_rows": False}
    defaults = {f"decode.{key}": value for key, value in decode.items()}
    return loaded.with_settings(reading | defaults | loading.read_values(options.overrides))


def values(options: argparse.Namespace, parser: Parser) -> CurrentNames | None:
    return situations.read_names(options.values, parser.preprocessor) if options.values else None
