"""What each command does. Each imports only what it needs, so that `predict` starts quickly."""

import argparse
import dataclasses
import importlib.util
import json
import logging

from etils import epath

from data_pipeline import InputError
from data_pipeline.corpora import audit, databases, own_data
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.example import Example
from data_pipeline.files import pairs_file, paths
from data_pipeline.files.table import read_table
from data_pipeline.formalisms import tree
from semtag_jax import heartbeat, runtime
from semtag_jax.cli import predict
from semtag_jax.config import Settings, loading, validation
from semtag_jax.evaluation import predictions, printing, scoring
from semtag_jax.prediction import Parser, situations
from semtag_jax.runs import export, jobs, sweep
from semtag_jax.runs import folder as run_folder
from semtag_jax.runs.folder import RunFolder
from semtag_jax.runs.jobs import Job
from semtag_jax.training import hosts

logger = logging.getLogger(__name__)


def run(options: argparse.Namespace) -> int:
    """Runs `options.command`, and returns the exit status."""
    runtime.keep_freed_memory()
    runtime.cache_compiled_programs()
    runtime.quieten_failed_saves()
    for name in options.plugin:
        loading.load_plugin(name)
    command = {
        "train": _train,
        "predict": _predict,
        "serve": _serve,
        "evaluate": _evaluate,
        "report": _report,
        "export": _export,
        "split": _split,
        "sweep": _sweep,
    }[options.command]
    return command(options) or 0


@heartbeat.stage("starting the run")
def _train(options: argparse.Namespace) -> None:
    job = Job(options.config, options.overrides)
    workdir = options.workdir or paths.parse("runs") / job.name
    with hosts.connected(options.coordinator, options.processes, options.process_id):
        records = jobs.run(
            [(job, workdir, None)], overwrite=options.overwrite, started=options.started
        )
    for record in records:
        _summarize(record, workdir)


def _summarize(record: jobs.Record, workdir: epath.Path) -> None:
    from semtag_jax.evaluation import regressions

    if "test" in record["metrics"]:
        print(printing.samples(RunFolder(workdir).read("predictions/test.jsonl")), end="\n\n")
    if record["config"]["data.corpus"] == "demo":
        print("These scores are on a synthetic corpus, and say nothing about real data.")
    print(printing.scores(record["metrics"]))
    if record["config"]["data.refit"]:
        print(f"\n{printing.refit(record['metrics'])}")
    if changes := regressions.Regressions.read(RunFolder(workdir)):
        print(f"\n{regressions.summary(changes)}")
    logger.info("Finished in %.0f s. See %s", record["seconds"], workdir / run_folder.REPORT)


def _predict(options: argparse.Namespace) -> None:
    # For a few questions, pruning saves less than its program takes to load.
    predict.predict(_load(options, prune=False) if options.questions else _load(options), options)


def _serve(options: argparse.Namespace) -> None:
    if not all(map(importlib.util.find_spec, ("fastapi", "uvicorn"))):
        raise InputError("serve needs FastAPI and uvicorn. Install the `serve` extra.")
    from semtag_jax import serving

    table = read_table(options.table) if options.table else None
    parser = _load(options, batch_size=16)  # Batches are padded, and a server's are seldom full.
    serving.serve(parser, options.host, options.port, table, _values(options, parser))


@heartbeat.stage("evaluating")
def _evaluate(options: argparse.Namespace) -> int:
    from semtag_jax.evaluation import thresholds
    from semtag_jax.runs import current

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
    parser = _load(options, scored=not options.input)
    folder, settings = folder.final() if options.input else folder, parser.settings.data
    formalism, values = parser.preprocessor.formalism, _values(options, parser)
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
def _report(options: argparse.Namespace) -> None:
    from semtag_jax.evaluation import report
    from semtag_jax.runs import cross_validation

    if not options.against:
        cross_validation.review(options.workdir, options.folds)
    print(report.write(options.workdir, against=options.against))


@heartbeat.stage("exporting")
def _export(options: argparse.Namespace) -> None:
    write = export.export_parser if options.format == "parser" else export.export
    print(*write(options.workdir, options.output), sep="\n")


@heartbeat.stage("splitting")
def _split(options: argparse.Namespace) -> None:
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


@heartbeat.stage("running the sweep")
def _sweep(options: argparse.Namespace) -> int:
    job = Job(options.config, options.overrides)
    first = job.settings.seed
    table, failed = sweep.sweep(
        job,
        options.presets.split() or [""],
        range(first, first + options.seeds),
        options.workdir,
        options.records or options.workdir / "records",
        options.together,
    )
    print(table, end="")
    if failed:
        logger.error("These runs failed, and the same command retries them: %s", ", ".join(failed))
    return 1 if failed else 0


def _values(options: argparse.Namespace, parser: Parser) -> CurrentNames | None:
    return situations.read_names(options.values, parser.preprocessor) if options.values else None


@heartbeat.stage("loading the parser")
def _load(options: argparse.Namespace, *, scored: bool = False, **decode: object) -> Parser:
    """`decode` has the command's own values of those keys, which its flags override."""
    database = getattr(options, "database", None)
    parser = Parser.load(
        options.workdir, ensemble=options.ensemble, database=database, scored=scored
    )
    # The run's own values of these describe its training files.
    reading = {"data.columns": (), "data.skip_bad_rows": False}
    own = {f"decode.{key}": value for key, value in decode.items()}
    return parser.with_settings(reading | own | loading.read_values(options.overrides))
