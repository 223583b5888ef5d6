"""`semtag predict`: one line of output for each line of input."""

import argparse
import contextlib
import json
import logging
import sys
from collections.abc import Iterator
from typing import Any

from data_pipeline import InputError
from data_pipeline.files import read_lines
from data_pipeline.files.table import read_table
from semtag_jax.evaluation import printing
from semtag_jax.parsing import Parse, Parser

_CHUNK = 512

logger = logging.getLogger(__name__)


def predict(parser: Parser, options: argparse.Namespace) -> None:
    """Prints the parses, and logs what is doubtful about each."""
    table = read_table(options.table) if options.table else None
    parser.parse([], table)  # Refuses a table, or the lack of one, before any input is awaited.
    number = 0
    for questions in _batches(options):
        parses = parser.parse(questions, table, n_best=options.n_best)
        for question, parse in zip(questions, parses, strict=True):
            number += 1
            answer = {}
            if table:
                parse, answer["answer"] = parse.answered(table)
            if options.json:
                print(_json({"question": question, **parse.to_json(), **answer}))
            else:
                line = _line(parse, scores=options.n_best > 1, tags=options.tags)
                print(line, *map(_json, answer.values()), sep="\t")
            if parse.unknown_words:
                logger.info("line %d: unknown words: %s", number, " ".join(parse.unknown_words))
            if parse.error and question.strip():
                logger.warning("line %d: %s", number, parse.error)
        sys.stdout.flush()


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


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _line(parse: Parse, *, scores: bool, tags: bool) -> str:
    cells = [parse.meaning]
    if scores and parse.score is not None:
        cells = [c for p in (parse, *parse.alternatives) for c in (p.meaning, f"{p.score:.3f}")]
    if tags and parse.words:
        cells.append(printing.tagged(parse.words, parse.tags))
    return "\t".join(" ".join(cell.splitlines()) for cell in cells)
