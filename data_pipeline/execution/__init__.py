"""What meanings run on: a SQLite file, a question's own table, or a fact base."""

from data_pipeline.execution.executor import Answer, Executor, Rows
from data_pipeline.execution.sqlite import SqliteExecutor
from data_pipeline.execution.tables import TableExecutor
