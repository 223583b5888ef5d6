"""Users' own files. docs/file-formats.md describes what is read."""

from data_pipeline.readers.folders import locate
from data_pipeline.readers.pairs_file import MAX_WORDS, PairsFile, read_file, write_splits
from data_pipeline.readers.text import read_lines, read_text

__all__ = [
    "MAX_WORDS",
    "PairsFile",
    "locate",
    "read_file",
    "read_lines",
    "read_text",
    "write_splits",
]
