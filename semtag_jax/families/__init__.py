"""The kinds of parser."""
