"""What meanings run on: a SQLite file, a question's own table, or a fact base."""
