"""Users' own files."""

from data_pipeline.readers.text import read_lines, read_text

__all__ = ["read_lines", "read_text"]
