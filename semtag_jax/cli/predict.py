"""`semtag predict`: one line of output for each line of input, and any rows below it."""

import argparse
import contextlib
import functools
import logging
import sys
import unicodedata
from collections.abc import Iterator

from data_pipeline import InputError
from data_pipeline.escaping import for_terminal, json_for_terminal
from data_pipeline.files import read_lines
from data_pipeline.files.table import read_table
from data_pipeline.table import Cell
from semtag_jax import heartbeat
from semtag_jax.cli import opening
from semtag_jax.prediction import Parse
from semtag_jax.prediction.parse import reply, tagged

_CHUNK = 512

logger = logging.getLogger(__name__)


def predict(options: argparse.Namespace) -> None:
    """Prints the parses, and logs what is doubtful about each."""
    # For a few questions, pruning saves less than its program takes to load.
    parser = opening.parser(options, prune=False) if options.questions else opening.parser(options)
    table = read_table(options.table) if options.table else None
    shows_rows = options.answer or bool(options.database)
    parse_all = functools.partial(
        parser.parse,
        table=table,
        n_best=options.n_best,
        answer=shows_rows or bool(table),
        now=options.now,
        values=opening.values(options, parser),
    )
    parse_all([])  # Refuses a table or a database, or the lack of one, before awaiting any input.
    number, last_failure = 0, None
    for questions in _batches(options):
        with heartbeat.stage("parsing"):
            parses = parse_all(questions)
        for question, parse in zip(questions, parses, strict=True):
            number += 1
            line = _line(parse, scores=options.n_best > 1, tags=options.tags)
            if options.json:
                print(json_for_terminal(reply(question, parse, table)))
            elif shows_rows:
                print(line, *_grid(parse), "", sep="\n")
            elif table:
                print(line, json_for_terminal(reply(question, parse, table)["answer"]), sep="\t")
            else:
                print(line)
            _log_doubts(number, question, parse)
            if parse.rows is not None:
                last_failure = None
            elif parse.database_failed and parse.error != last_failure:
                last_failure = parse.error
                logger.warning("no rows from line %d on: %s", number, parse.error)
        sys.stdout.flush()


def _log_doubts(number: int, question: str, parse: Parse) -> None:
    if parse.unknown_words:
        words = for_terminal(" ".join(parse.unknown_words))
        logger.info("line %d: unknown words: %s", number, words)
    if parse.guess and not parse.meaning:
        logger.warning("line %d: declined: %s", number, for_terminal(parse.error or ""))
        logger.warning("line %d: the guess was: %s", number, for_terminal(parse.guess))
        if parse.missing:
            logger.warning("line %d: missing: %s", number, for_terminal(", ".join(parse.missing)))
        return
    for warning in parse.warnings:
        logger.warning("line %d: %s", number, for_terminal(warning))
    if parse.error and question.strip() and not parse.database_failed:
        logger.warning("line %d: %s", number, for_terminal(parse.error))


def _batches(options: argparse.Namespace) -> Iterator[list[str]]:
    if options.questions and options.input:
        raise InputError("give questions or --input, not both")
    if options.questions or options.input:
        lines = options.questions or read_lines(options.input)
        yield from (lines[start : start + _CHUNK] for start in range(0, len(lines), _CHUNK))
    elif sys.stdin.isatty():
        with contextlib.suppress(EOFError):
            while True:
                print("question> ", end="", file=sys.stderr, flush=True)
                yield [input()]
    else:
        yield from _arriving_lines()


def _arriving_lines() -> Iterator[list[str]]:
    """Yields the lines that have come so far, so a program can wait for each of its answers."""
    rest = b""
    while chunk := sys.stdin.buffer.read1():  # type: ignore[union-attr]
        *lines, rest = (rest + chunk).split(b"\n")
        yield list(map(_decode, lines))
    yield [_decode(rest)] if rest else []


def _decode(line: bytes) -> str:
    return line.decode("utf-8-sig", errors="replace").rstrip("\r")


def _line(parse: Parse, *, scores: bool, tags: bool) -> str:
    cells = [parse.meaning]
    if scores and parse.score is not None:
        cells = [c for p in (parse, *parse.alternatives) for c in (p.meaning, f"{p.score:.3f}")]
    if tags and parse.words:
        cells.append(tagged(parse.words, parse.tags))
    return "\t".join(map(for_terminal, cells))


def _grid(parse: Parse) -> list[str]:
    """Returns the lines of a table of the rows, and a count."""
    if parse.rows is None:
        return []
    texts = [list(map(_text, row)) for row in (parse.columns, *parse.rows)]
    widths = [max(map(_width, column)) for column in zip(*texts, strict=True)]
    texts.insert(1, ["-" * width for width in widths])
    padded = (
        (text + " " * (width - _width(text)) for text, width in zip(row, widths, strict=True))
        for row in texts
    )
    count = len(parse.rows)
    return [*("  ".join(row).rstrip() for row in padded), f"({count} row{'s' * (count != 1)})"]


def _text(cell: Cell) -> str:
    return "NULL" if cell is None else for_terminal(str(cell))


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(bool(unicodedata.combining(c)) for c in text)
