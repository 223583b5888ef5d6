import pytest

from data_pipeline import MeaningError
from data_pipeline.schemas import Schema


@pytest.mark.parametrize(
    ("query", "fault"),
    [
        ("SELECT radius FROM moon", "no such column"),
        ("SELECT name FROM moon WHERE MAX(mass) > 1", "misuse of aggregate"),
        ("DELETE FROM moon", "not authorized"),
    ],
)
def test_the_schema_alone_tells_a_query_that_would_fail(query, fault):
    schema = Schema({"moon": ["name", "host", "mass"]})
    schema.check('SELECT name FROM moon WHERE mass > mass0 AND host = "host0"', ["mass0", "host0"])
    with pytest.raises(MeaningError, match=fault):
        schema.check(query)
