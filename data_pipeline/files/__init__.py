"""Bytes to rows: readers, paths, locks and downloads. docs/file-formats.md says what is read."""
