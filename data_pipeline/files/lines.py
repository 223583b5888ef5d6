"""`IN: … OUT: …` lines, and line-parallel source and target files."""

import pathlib
import re
from collections.abc import Sequence

from data_pipeline import InputError
from data_pipeline.files.example import Example, pair
from data_pipeline.files.plain_text import read_text
from data_pipeline.files.rows import Render, Row, line_rows, render_lines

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


def read_in_out(path: pathlib.Path, text: str) -> tuple[list[Row], Render]:
    """Returns the rows of `IN: … OUT: …` lines, and their writer."""

    def example(row: Row) -> Example:
        if (match := _IN_OUT.fullmatch(row.original)) and " OUT: " not in match[2]:
            return pair(row.origin, match[1], match[2])
        raise InputError("the line is not one pair. Write it as 'IN: utterance OUT: meaning'.")

    return [row.then(example) for row in line_rows(path, text)], render_lines(".txt")


def parallel_files(path: pathlib.Path) -> tuple[pathlib.Path, pathlib.Path] | None:
    """Returns (source, target) if `path` is either, as in train.src or tgt-train.txt."""
    if path.suffix.lower() in PAIR_SUFFIXES or not path.is_file():
        return None
    for word in reversed(list(re.finditer(r"[^._-]+", path.name))):
        before, after = path.name[: word.start()], path.name[word.end() :]
        for words in _PARTNERS:
            source, target = (path.with_name(before + other + after) for other in words)
            if word[0] in words and source.is_file() and target.is_file():
                return source, target
    return None


def read_parallel(source: pathlib.Path, target: pathlib.Path) -> tuple[list[Row], Render]:
    """Returns the rows of two line-parallel files, and their writer."""
    utterances, meanings = (read_text(path).rstrip().split("\n") for path in (source, target))
    if len(utterances) != len(meanings):
        raise InputError(
            f"{source} has {len(utterances)} lines but {target} has {len(meanings)}. "
            "Give each utterance its meaning on the line of the same number."
        )
    rows = [
        Row(origin := f"{source} and {target.name}, line {number}", lines, pair(origin, *lines))
        for number, lines in enumerate(zip(utterances, meanings, strict=True), start=1)
        if any(map(str.strip, lines))
    ]
    suffixes = (source.suffix, target.suffix)
    if (source.suffix[1:], target.suffix[1:]) not in _PARTNERS:
        suffixes = (".src", ".tgt")

    def render(side: str, originals: Sequence[tuple[str, str]]) -> dict[str, str]:
        texts = ("".join(f"{lines[index]}\n" for lines in originals) for index in (0, 1))
        return {side + suffix: text for suffix, text in zip(suffixes, texts, strict=True)}

    return rows, render
