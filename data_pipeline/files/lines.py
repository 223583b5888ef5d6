"""`IN: … OUT: …` lines, and line-parallel source and target files."""

import pathlib
import re
from collections.abc import Iterator, Sequence

from data_pipeline.errors import InputError
from data_pipeline.files.plain_text import read_text
from data_pipeline.files.rows import BadRow, Render, Row, pair, render_lines

_IN_OUT = re.compile(r"\s*IN:(.*?)\sOUT:(.*)")
_PARTNERS = (
    ("src", "tgt"),
    ("src", "trg"),
    ("source", "target"),
    ("in", "out"),
    ("input", "output"),
    ("utterance", "meaning"),
    ("nl", "mr"),
    ("word", "predicate"),
)
PAIR_SUFFIXES = (".tsv", ".csv", ".json", ".jsonl", ".ndjson")


def is_in_out(text: str) -> bool:
    """Returns whether one of the first lines reads `IN: … OUT: …`."""
    return any(map(_IN_OUT.match, text.lstrip().split("\n", 10)[:10]))


def read_in_out(path: pathlib.Path, text: str) -> tuple[Iterator[Row | BadRow], Render]:
    """Returns the rows of `IN: … OUT: …` lines, and their writer."""

    def row(origin: str, line: str) -> Row | BadRow:
        if (match := _IN_OUT.fullmatch(line)) and " OUT: " not in match[2]:
            return pair(origin, line, match[1], match[2])
        return BadRow(origin, "the line is not one pair. Write it as 'IN: utterance OUT: meaning'.")

    lines = enumerate(text.split("\n"), start=1)
    rows = (row(f"{path}, line {number}", line) for number, line in lines if line.strip())
    return rows, render_lines(".txt")


def parallel_files(path: pathlib.Path) -> tuple[pathlib.Path, pathlib.Path] | None:
    """Returns (source, target) if `path` is either, as in train.src or tgt-train.txt."""
    if path.suffix.lower() in PAIR_SUFFIXES or not path.is_file():
        return None
    parts = re.split(r"([._-])", path.name)
    for index in reversed(range(len(parts))):
        for words in _PARTNERS:
            if parts[index] in words:
                source, target = (
                    path.with_name("".join([*parts[:index], word, *parts[index + 1 :]]))
                    for word in words
                )
                if source.is_file() and target.is_file():
                    return source, target
    return None


def read_parallel(
    source: pathlib.Path, target: pathlib.Path
) -> tuple[Iterator[Row | BadRow], Render]:
    """Returns the rows of two line-parallel files, and their writer."""
    utterances, meanings = (read_text(path).rstrip().split("\n") for path in (source, target))
    if len(utterances) != len(meanings):
        raise InputError(
            f"{source} has {len(utterances)} lines but {target} has {len(meanings)}. "
            "Give each utterance its meaning on the line of the same number."
        )
    rows = (
        pair(f"{source} and {target.name}, line {number}", lines, *lines)
        for number, lines in enumerate(zip(utterances, meanings, strict=True), start=1)
        if any(map(str.strip, lines))
    )
    suffixes = (source.suffix, target.suffix)
    if (source.suffix[1:], target.suffix[1:]) not in _PARTNERS:
        suffixes = (".src", ".tgt")

    def render(side: str, sources: Sequence[tuple[str, str]]) -> dict[str, str]:
        return {
            side + suffix: "".join(lines[index] + "\n" for lines in sources)
            for index, suffix in enumerate(suffixes)
        }

    return rows, render
