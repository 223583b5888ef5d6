"""Opens the parser that a command's options name."""

import argparse

from data_pipeline.entities.current_names import CurrentNames
from semtag_jax import heartbeat, runtime
from semtag_jax.config import loading
from semtag_jax.prediction import Parser, situations


@heartbeat.stage("loading the parser")
def parser(options: argparse.Namespace, *, scored: bool = False, **decode: object) -> Parser:
    """`decode` has the command's own values of those keys, which its flags override."""
    overrides = loading.read_values(options.overrides)
    # The parser reads the database's names as it loads, so a later setting would be too late.
    database = overrides.get("data.database") or options.database
    loaded = Parser.load(
        options.workdir, ensemble=options.ensemble, database=database, scored=scored
    )
    if "jax" in loaded.predictors[0].packages:
        runtime.cache_compiled_programs()
    # The run's own values of these describe its training files.
    reading = {"data.columns": (), "data.skip_bad_rows": False}
    defaults = {f"decode.{key}": value for key, value in decode.items()}
    return loaded.with_settings(reading | defaults | overrides)


def values(options: argparse.Namespace, parser: Parser) -> CurrentNames | None:
    return situations.read_names(options.values, parser.preprocessor) if options.values else None
