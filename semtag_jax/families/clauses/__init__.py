"""Answers from a database: tags words with its columns and values, and assembles clauses."""
