"""The commands that read a run or a file of pairs: `evaluate`, `report`, `export`, `split`."""

import argparse
import dataclasses
import json
import logging

from data_pipeline import InputError
from data_pipeline.corpora import audit, databases, own_data
from data_pipeline.example import Example
from data_pipeline.files import pairs_file, paths
from data_pipeline.formalisms import tree
from semtag_jax import heartbeat, runtime
from semtag_jax.cli import opening
from semtag_jax.config import Settings, loading, validation
from semtag_jax.evaluation import predictions, printing, scoring, thresholds
from semtag_jax.prediction import Parser
from semtag_jax.runs import current
from semtag_jax.runs import export as exporting
from semtag_jax.runs import folder as run_folder
from semtag_jax.runs.folder import RunFolder

logger = logging.getLogger(__name__)


@heartbeat.stage("evaluating")
def evaluate(options: argparse.Namespace) -> int:
    least = list(map(thresholds.Threshold.read, options.fail_under))
    if options.output and options.output.exists():
        raise InputError(f"{options.output} exists already. Delete it, or use another --output.")
    lines, metrics = current.read(options.workdir, lambda folder: _scores(options, folder))
    if options.output:
        paths.write_atomically(options.output, run_folder.json_lines(lines))
    print(json.dumps(metrics, indent=1) if options.json else printing.scores(metrics))
    shortfalls = list(thresholds.shortfalls(least, metrics))
    for shortfall in shortfalls:
        logger.error("%s", shortfall)
    return 1 if shortfalls else 0


def _scores(options: argparse.Namespace, folder: RunFolder) -> tuple[list[dict], dict[str, dict]]:
    """Returns the judged lines of all sides, and the metrics of each."""
    # The run's own held-out pairs are new only to the parser that it scored.
    parser = opening.parser(options, scored=not options.input)
    folder, settings = folder.final() if options.input else folder, parser.settings.data
    formalism, values = parser.preprocessor.formalism, opening.values(options, parser)
    if options.input:
        file = own_data.read(options.input, settings, parser.preprocessor.utterances.synonyms)
        file = own_data.checked(file, formalism, settings)
        examples = own_data.with_templates(file.examples, formalism)
        if not examples[0].context:  # Each table has its own columns.
            _warn_of_unknown_tokens(parser, examples)
        sides = {options.input.name: (examples, len(file.skipped))}
    else:
        as_trained = parser.preprocessor.from_json(folder.preprocessor())
        parser = dataclasses.replace(parser, preprocessor=as_trained)
        sides = {
            side: (predictions.examples(folder, side), metrics["skipped"])
            for side, metrics in folder.read(run_folder.METRICS).items()
        }
    executor = databases.executor(settings, formalism)
    with folder.reading(name := run_folder.SEEN):
        seen = audit.Seen.from_json(folder.read(name), formalism) if folder.has(name) else None
    lines, metrics = [], {}
    for side, (examples, skipped) in sides.items():
        judged, metrics[side] = scoring.evaluate(
            parser, examples, executor=executor, skipped=skipped, seen=seen, values=values
        )
        lines += judged
    return lines, metrics


def _warn_of_unknown_tokens(parser: Parser, examples: list[Example]) -> None:
    symbols = [tree.symbols(parser.preprocessor.parse(pair.meaning)) for pair in examples[:1000]]
    unknown = [s for group in symbols for s in group if s not in parser.vocabularies.tokens]
    if 2 * len(unknown) > sum(map(len, symbols)):
        logger.warning(
            "Training never saw most of these symbols, such as %s. Is the notation the same?",
            unknown[0],
        )


@heartbeat.stage("writing the report")
def report(options: argparse.Namespace) -> None:
    # These load JAX and Matplotlib, which the other commands here do without.
    from semtag_jax.evaluation.report import write
    from semtag_jax.runs import cross_validation

    runtime.prepare_to_train()
    if not options.against:
        cross_validation.review(options.workdir, options.folds)
    print(write(options.workdir, against=options.against))


@heartbeat.stage("exporting")
def export(options: argparse.Namespace) -> None:
    write = exporting.export_parser if options.format == "parser" else exporting.export
    print(*write(options.workdir, options.output), sep="\n")


@heartbeat.stage("splitting")
def split(options: argparse.Namespace) -> None:
    source = {
        "data.path": str(options.input),
        "data.split": options.by,
        "data.split_seed": options.seed,
    }
    settings = Settings().with_values(source | loading.read_values(options.overrides))
    validation.validate(settings)
    file = own_data.read(options.input, settings.data)
    formalism = own_data.choose_formalism(file, settings.data)
    logger.info("Formalism: %s", formalism.name)
    tools = None
    if settings.data.tools:
        formalism, tools = own_data.with_tools(formalism, [file], [file], settings.data)
    file = own_data.checked(file, formalism, settings.data, tools)
    splits = own_data.split(file.examples, formalism, settings.data)
    written = pairs_file.write_splits(file, splits, options.output)
    logger.info("Wrote %s", ", ".join(map(str, written)))
    print(audit.audit(splits, formalism))
