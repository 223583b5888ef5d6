"""`IN: … OUT: …` lines, and line-parallel source and target files."""

import pathlib
import re
from collections.abc import Sequence

from data_pipeline import InputError
from data_pipeline.example import Example, pair
from data_pipeline.files.plain_text import read_text
from data_pipeline.files.records import Records
from data_pipeline.files.rows import FileContents, Row, line_rows, render_lines
from data_pipeline.files.shapes import tags
from data_pipeline.files.user_file import UserFile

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
PAIR_SUFFIXES = (".tsv", ".csv", ".json", ".jsonl", ".ndjson", ".conll", ".bio", ".iob")


def is_in_out(file: UserFile) -> bool:
    """Returns whether one of the first lines reads `IN: … OUT: …`."""
    return any(map(_IN_OUT.match, file.text.lstrip().split("\n", 10)[:10]))


def read_in_out(file: UserFile) -> FileContents:
    """Returns the rows of `IN: … OUT: …` lines, and their writer."""

    def example(row: Row) -> Example:
        if (match := _IN_OUT.fullmatch(row.original)) and " OUT: " not in match[2]:
            return pair(row.origin, match[1], match[2])
        raise InputError("the line is not one pair. Write it as 'IN: utterance OUT: meaning'.")

    rows = [row.then(example) for row in line_rows(file.path, file.text)]
    return FileContents(rows, render_lines(".txt"))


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


def is_parallel(file: UserFile) -> bool:
    return parallel_files(file.path) is not None


def intents_file(source: pathlib.Path) -> pathlib.Path:
    """Returns where the intents of tagged words would be: `label` for seq.in, x.label for x.in."""
    start = source.name.removesuffix(source.suffix).removesuffix("seq").rstrip(".")
    return source.with_name(f"{start}.label" if start else "label")


def read_parallel(file: UserFile) -> Records:
    """Returns a record for each line. Where the targets are BIO tags, a third file has intents."""
    files = parallel_files(file.path)
    assert files, "`is_parallel` comes first"
    source, target = files
    lines = {source: _lines(source), target: _lines(target)}
    if intents_file(source).is_file() and any(map(tags.are_tags, lines[target][:10])):
        lines[intents_file(source)] = _lines(intents_file(source))
    for path in lines:
        if len(lines[path]) != len(lines[source]):
            raise InputError(
                f"{source} has {len(lines[source])} lines but {path} has {len(lines[path])}. "
                "Give each utterance its meaning on the line of the same number."
            )
    header = ("utterance", "meaning", "intent")[: len(lines)]
    origin = f"{source} and {target.name}"
    rows = [
        Row(f"{origin}, line {number}", texts, dict(zip(header, texts, strict=True)))
        for number, texts in enumerate(zip(*lines.values(), strict=True), start=1)
        if any(map(str.strip, texts))
    ]
    if source.name == "seq.in":
        endings = ("/seq.in", "/seq.out", "/label")
    elif (source.suffix[1:], target.suffix[1:]) in _PARTNERS:
        endings = (source.suffix, target.suffix, ".label")
    else:
        endings = (".src", ".tgt", ".label")

    def render(side: str, originals: Sequence[Sequence[str]]) -> dict[str, str]:
        return {
            side + ending: "".join(f"{texts[index]}\n" for texts in originals)
            for index, ending in enumerate(endings[: len(header)])
        }

    return Records(header, rows, render)


def _lines(path: pathlib.Path) -> list[str]:
    return read_text(path).rstrip().split("\n")
