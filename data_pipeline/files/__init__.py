"""Bytes to rows: readers, paths, locks and downloads. docs/file-formats.md says what is read."""

from data_pipeline.files.downloads import SourceFile, cache_folder, fetch
from data_pipeline.files.pairs_file import read_file
from data_pipeline.files.plain_text import read_lines
