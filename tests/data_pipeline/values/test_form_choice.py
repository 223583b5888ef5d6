import datetime

import pytest

from data_pipeline.text import pieces
from data_pipeline.values import Reader
from data_pipeline.values.mentions import Hint, choose_form, find

NOW = datetime.datetime(2031, 4, 9, 9)  # A Wednesday.


def chosen(values, hint=None):
    uses = [(find(Reader(), pieces(said), NOW), value) for said, value in values.items()]
    return choose_form(uses, hint or Hint())


@pytest.mark.parametrize(
    ("values", "form"),
    [
        ({"10 minutes": "10", "five minutes": "5"}, "duration:minutes"),
        ({"10 minutes": "600"}, "duration:seconds"),
        ({"2 hours": "2.0", "90 minutes": "1.5"}, "duration:hours"),
        ({"4 people for 2 hours": "4", "a table for two": "2"}, "number"),
        ({"$4.50": "450"}, "number:cents"),
        ({"5:30 am": "05:30", "7 am": "07:00"}, "time 09:30"),
        ({"3 pm": "15:00", "10 am": "10:00"}, "time 09:30 daytime"),
        ({"7 pm": "19:00", "8:30 pm": "20:30"}, "time 09:30 evening"),
        ({"noon": "12:00"}, "time 09:30 daytime"),
        ({"tomorrow": "2031-04-10"}, "date:%Y-%m-%d"),
        ({"on Monday": "2031-04-07"}, "date:%Y-%m-%d past"),
        ({"yesterday": "08/04/2031", "3 days ago": "06/04/2031"}, "date:%d/%m/%Y past"),
        ({"tomorrow at 3pm": "2031-04-10T15:00:00Z"}, "date:%Y-%m-%dT%H:%M:%SZ daytime"),
        ({"yesterday at 8pm": "2031-04-08 20:00"}, "date:%Y-%m-%d %H:%M evening past"),
        ({"lunch at 1": "lunch"}, None),
    ],
)
def test_the_form_that_explains_the_values_is_chosen(values, form):
    assert chosen(values) == form


def test_a_hint_settles_a_tie_and_does_not_outvote_the_values():
    hint = Hint("day", "DD/MM/YYYY", "string")
    assert chosen({"5 May 2031": "05/05/2031"}, hint) == "date:%d/%m/%Y"
    assert chosen({"6 May 2031": "05/06/2031"}, hint) == "date:%m/%d/%Y"
    assert chosen({"10 minutes": "10"}, Hint("length", type="integer")) == "duration:minutes"


@pytest.mark.parametrize(
    ("hint", "form"),
    [
        (Hint("duration_minutes", type="integer"), "duration:minutes"),
        (Hint("timeoutMs", type="integer"), "duration:milliseconds"),
        (Hint("length", "length in seconds", "number"), "duration:seconds"),
        (Hint("stay", "Number of nights", "integer"), "duration:days"),
        (Hint("length", type="string", format="duration"), "duration:iso"),
        (Hint("amount_cents", type="integer"), "number:cents"),
        (Hint("min_price", type="number"), "number"),
        (Hint("age", "Age in years", "integer"), "number"),
        (Hint("start", "HH:MM", "string"), "time 09:30 daytime"),
        (Hint("alarm_time", type="string"), "time 09:30"),
        (Hint("start", type="string", format="time"), "time 09:30:00 daytime"),
        (Hint("start", type="string", format="date-time"), "date:%Y-%m-%dT%H:%M:%S%z daytime"),
        (Hint("start", "YYYY-MM-DD HH:MM", "string"), "date:%Y-%m-%d %H:%M daytime"),
        (Hint("due", "YYYY-MM-DD", "string"), "date:%Y-%m-%d"),
        (Hint("due", "ISO date", "string"), "date:%Y-%m-%d"),
        (Hint("expense_date", type="string"), "date:%Y-%m-%d past"),
        (Hint("zone", "The time zone", "string"), None),
        (Hint("update", "What to say", "string"), None),
        (Hint("has_date", type="boolean"), None),
    ],
)
def test_an_argument_with_no_uses_follows_its_hint(hint, form):
    assert choose_form([], hint) == form
