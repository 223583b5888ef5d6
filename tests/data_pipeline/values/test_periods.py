import datetime

import pytest

from data_pipeline import text
from data_pipeline.values import Reader, periods

NOW = datetime.datetime(2031, 5, 14)  # A Wednesday.


def days(question, now=NOW):
    return [f"{p.first} {p.last}" for p in periods.find(Reader(), text.pieces(question), now)]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("in August 2030", "2030-08-01 2030-08-31"),
        ("in August", "2030-08-01 2030-08-31"),
        ("in May", "2031-05-01 2031-05-31"),
        ("Q1", "2031-01-01 2031-03-31"),
        ("the third quarter of last year", "2030-07-01 2030-09-30"),
        ("2028-02", "2028-02-01 2028-02-29"),
        ("for 2029", "2029-01-01 2029-12-31"),
        ("last week", "2031-05-05 2031-05-11"),
        ("last weekend", "2031-05-10 2031-05-11"),
        ("last month", "2031-04-01 2031-04-30"),
        ("this quarter", "2031-04-01 2031-06-30"),
        ("year to date", "2031-01-01 2031-05-14"),
        ("the past 7 days", "2031-05-08 2031-05-14"),
        ("the last two months", "2031-03-15 2031-05-14"),
        ("yesterday", "2031-05-13 2031-05-13"),
        ("from November to February 2030", "2029-11-01 2030-02-28"),
        ("from 3 to 9 March 2029", "2029-03-03 2029-03-09"),
        ("between 2031-04-09 and 2031-02-01", "2031-02-01 2031-04-09"),
    ],
)
def test_a_period_has_a_first_and_a_last_day(said, expected):
    assert days(said) == [expected]


@pytest.mark.parametrize("said", ["we may march", "over $2031", "the past 0 days"])
def test_other_words_are_no_period(said):
    assert days(said) == []


def test_only_a_relative_period_needs_now():
    assert days("last month or Q2 2030", None) == ["2030-04-01 2030-06-30"]
