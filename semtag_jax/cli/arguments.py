"""The commands and their options."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from etils import epath

import semtag_jax
from data_pipeline import InputError
from data_pipeline.files import paths

_COMMANDS = {
    "train": "train or resume, then evaluate (the default command)",
    "predict": "parse questions with a trained run",
    "serve": "parse questions over HTTP, and on a page",
    "evaluate": "score a trained run on a file of pairs, or again on its own held-out pairs",
    "report": "write a run's report.html, cross-validating few pairs, or compare two runs",
    "export": "write a run's words, tags and meanings as line-parallel files, or its parser",
    "split": "split a file of pairs into train, dev and test, and audit the split",
    "sweep": "train presets × seeds, and tabulate the scores",
}
# The config keys that each command can set with --config.KEY=VALUE, by how they start.
_READING = ("data.columns", "data.skip_bad_rows")
_KEYS = {
    "train": ("",),
    "sweep": ("",),
    "predict": ("decode.",),
    "serve": ("decode.",),
    "evaluate": ("decode.", "data.database", "data.facts", "data.split", "data.now", *_READING),
    "split": ("data.formalism", "data.dialect", "data.tools", "data.now", *_READING),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"semtag: error: {message}. See `{self.prog} --help`.\n")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Returns the options, with the `command` and the `overrides` of config keys."""
    named = bool(argv) and not argv[0].startswith("-")
    command = argv[0] if named else "train"
    if command not in _COMMANDS:
        _Parser("semtag").error(f"there is no command {command!r}, only {', '.join(_COMMANDS)}")
    parser = _parser(command)
    if not named and not any(argument.startswith("--config") for argument in argv):
        for name in _COMMANDS.keys() & argv:
            parser.error(f"the command comes first: semtag {name} ...")
    overrides, others = {}, []
    remaining = iter(argv[named:])
    for argument in remaining:
        if not argument.startswith("--config."):
            others.append(argument)
            continue
        key, equals, text = argument.removeprefix("--config.").partition("=")
        value = text if equals else next(remaining, "--")
        if not equals and value.startswith("--"):
            parser.error(f"{argument} needs a value, as in {argument}=VALUE")
        if not key.startswith(_KEYS.get(command, ())):
            parser.error(f"{command} cannot set {key}")
        if key in overrides:
            parser.error(f"{key} is set twice. Several values go in one flag, with commas")
        overrides[key] = value
    options = parser.parse_intermixed_args(
        others, argparse.Namespace(command=command, overrides=overrides)
    )
    if command == "train":
        if not options.coordinator and (options.processes, options.process_id) != (None, None):
            parser.error("--processes and --process_id need --coordinator")
        overrides |= {"device.profile": "true"} if options.profile else {}
    return options


def _parser(command: str) -> _Parser:
    parser = _Parser(
        prog="semtag" if command == "train" else f"semtag {command}",
        description=_COMMANDS[command],
        epilog=_epilog(command),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    if command in ("train", "sweep"):
        add("--config", required=True, metavar="NAME[:PRESETS]", help="a file or a shipped name")
    if command == "train":
        add("--workdir", type=_path, help="the run folder; by default under runs/")
        add("--overwrite", action="store_true", help="replace the run that the folder holds")
        add("--profile", action="store_true", help="trace some updates of each model")
        add("--coordinator", metavar="HOST:PORT", help="train on several hosts; `auto` asks JAX")
        add("--processes", type=_positive, help="how many processes meet at the coordinator")
        add("--process_id", type=int, help="this one's number, from 0")
        add("--version", action="version", version=semtag_jax.__version__)
    elif command != "split":
        folder = "folder for the runs and the tables" if command == "sweep" else "run folder"
        add("--workdir", type=_path, required=True, help=f"the {folder}")
    plugin = "a Python file that adds a formalism, corpus or family; may be repeated"
    add("--plugin", type=_path, action="append", default=[], metavar="FILE", help=plugin)
    if command in ("predict", "serve", "evaluate"):
        ensemble = "another run on the same data to search together with; may be repeated"
        add("--ensemble", type=_path, action="append", default=[], metavar="DIR", help=ensemble)
        values = 'a JSON file of the names that exist now, as {"tool.argument": ["name"]}'
        add("--values", type=_path, metavar="FILE", help=values)
        add("--database", type=_path, help="a SQLite file or Prolog facts, in place of the run's")
    if command in ("predict", "serve"):
        add("--table", type=_path, help="a CSV file to ask about, for a run on tables")
    match command:
        case "predict":
            add("questions", nargs="*", help="by default, the lines of standard input")
            add("--input", type=_path, help="a file with one question on each line")
            add("--now", metavar="TIME", help="when they were said, in ISO 8601; by default now")
            add("--answer", action="store_true", help="also print the rows that a meaning returns")
            add("--n_best", type=_positive, default=1, help="how many parses for each question")
            add("--tags", action="store_true", help="also print the tags")
            add("--json", action="store_true", help="print JSON Lines, with tags and scores")
        case "serve":
            add("--host", default="127.0.0.1", help="the address to listen on; by default loopback")
            add("--port", type=_port, default=8000, help="by default 8000; 0 takes any free one")
            add("--examples", type=_path, metavar="FILE", help="questions for the page to offer")
        case "evaluate":
            add("--input", type=_path, help="a file of pairs")
            add("--output", type=_path, help="a new JSON Lines file for the predictions")
            add("--json", action="store_true", help="print the metrics as JSON")
            least = "exit with 1 if exact match, or another measure, is under P%%; may be repeated"
            add("--fail-under", action="append", default=[], metavar="[MEASURE=]P", help=least)
        case "report":
            add("--against", type=_path, help="another run on the same test pairs")
            folds = "parsers to train for cross-validation, or 0; by default 5 for up to 500 pairs"
            add("--folds", type=_folds, help=folds)
        case "export":
            add("--output", type=_path, required=True, help="the folder to write to")
            formats = "the tagged pairs as text (the default), or only what prediction needs"
            add("--format", choices=("tags", "parser"), default="tags", help=formats)
        case "split":
            add("--input", type=_path, required=True, help="a file of pairs")
            add("--output", type=_path, required=True, help="the folder to write to")
            add("--by", choices=("query", "question", "length"), default="query")
            add("--seed", type=int, default=0)
        case "sweep":
            add("--presets", default="", help='rows with spaces between them, such as "base st"')
            add("--seeds", type=_positive, default=1, help="how many, counting from the config's")
            add("--together", type=_positive, help="seeds side by side; on a CPU 1, else all")
            add("--records", type=_path, help="the folder of records; by default WORKDIR/records")
    return parser


def _epilog(command: str) -> str:
    keys = ", ".join(
        key.replace("decode.", "decode.*") or "any key" for key in _KEYS.get(command, ())
    )
    lines = [f"--config.KEY=VALUE sets {keys}."] if keys else []
    if command == "train":
        lines += ["", "commands, each with its own --help:"]
        lines += [f"  {name:10}{summary}" for name, summary in _COMMANDS.items()]
    return "\n".join(lines)


def _path(text: str) -> epath.Path:
    try:
        return paths.parse(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def _folds(text: str) -> int:
    if not text.isdecimal() or int(text) == 1:
        raise argparse.ArgumentTypeError(f"expected 0, or a whole number from 2 up, not {text!r}")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"expected a port from 0 to 65535, not {text!r}")
    return int(text)
