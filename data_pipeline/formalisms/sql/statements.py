"""Turns a query with markers into a statement that a database may be given."""

from collections.abc import Sequence

from data_pipeline import MeaningError
from data_pipeline.formalisms.literals import fill_markers
from data_pipeline.formalisms.sql import Sql

_QUERY_STARTS = (["SELECT"], ["WITH"], ["VALUES"])
_SQL = Sql()


def read_only(query: str, entities: Sequence[tuple[str, str]]) -> str:
    """Returns the query with the value of each (marker, value) in place of its marker.

    Raises `MeaningError` unless it starts as a query does. Statements such as ATTACH and VACUUM
    INTO could write files even beside a read-only database.
    """
    if _SQL.tokenize(query)[:1] not in _QUERY_STARTS:
        raise MeaningError("not authorized")
    # In double quotes, a marker's value would be read as a column wherever there is one.
    return fill_markers(query, dict(entities), "'")
