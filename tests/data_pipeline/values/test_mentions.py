import datetime
import subprocess
import sys
import zoneinfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_pipeline import values
from data_pipeline.text import pieces
from data_pipeline.values import Reader, mentions
from data_pipeline.values.sayings import BY_KIND
from data_pipeline.values.scanning import lies_within

NOW = datetime.datetime(2031, 4, 9, 9)  # A Wednesday.
DAY, MOMENT = "date:%Y-%m-%d", "date:%Y-%m-%dT%H:%M daytime"


def read(request, form, now=NOW, reader=None):
    cut = pieces(request)
    return {
        "".join(cut[slice(*mention.span)]).strip(): mention.forms[form]
        for mention in mentions.find(reader or Reader(), cut, now)
        if form in mention.forms
    }


@pytest.mark.parametrize(
    ("said", "future", "past"),
    [
        ("later today", "2031-04-09", None),
        ("tonight", "2031-04-09", None),
        ("the day after tomorrow", "2031-04-11", None),
        ("yesterday", "2031-04-08", None),
        ("Friday", "2031-04-11", "2031-04-04"),
        ("Wednesday", "2031-04-16", "2031-04-02"),
        ("this Wednesday", "2031-04-09", None),
        ("next Friday", "2031-04-11", None),
        ("this coming Wednesday", "2031-04-16", None),
        ("last Friday", "2031-04-04", None),
        ("the Friday after next", "2031-04-18", None),
        ("Monday next week", "2031-04-14", None),
        ("Friday of next week", "2031-04-18", None),
        ("next week on Tuesday", "2031-04-15", None),
        ("Friday in two weeks", "2031-04-25", None),
        ("3 days ago", "2031-04-06", None),
        ("a month from now", "2031-05-09", None),
        ("a week from Friday", "2031-04-18", None),
        ("a week tomorrow", "2031-04-17", None),
        ("two days before May 1", "2031-04-29", "2030-04-29"),
        ("January 14", "2032-01-14", "2031-01-14"),
        ("14th of January", "2032-01-14", "2031-01-14"),
        ("Monday, June 2nd", "2031-06-02", "2030-06-02"),
        ("March twenty first", "2032-03-21", "2031-03-21"),
        ("June 2 next year", "2032-06-02", None),
        ("February 29", "2032-02-29", "2028-02-29"),
        ("the 8th", "2031-05-08", "2031-04-08"),
        ("the 31st", "2031-05-31", "2031-03-31"),
        ("the 8th of this month", "2031-04-08", None),
        ("the 8th of next month", "2031-05-08", None),
        ("Friday the 11th", "2031-04-11", "2031-03-11"),
        ("Sunday the 11th", "2031-05-11", "2031-03-11"),
        ("end of the month", "2031-04-30", "2031-03-31"),
        ("the last Friday of May", "2031-05-30", "2030-05-31"),
        ("5/20", "2031-05-20", "2030-05-20"),
        ("19 April 2033", "2033-04-19", None),
        ("19-Apr-33", "2033-04-19", None),
    ],
)
def test_a_date_is_read_whole_in_both_directions(said, future, past):
    assert read(f"book it for {said} please", DAY) == {said: future}
    assert read(f"book it for {said} please", f"{DAY} past") == {said: past or future}


def test_a_span_has_no_preposition_or_possessive():
    assert read("in two weeks", DAY) == {"two weeks": "2031-04-23"}
    assert read("tomorrow's list", DAY) == {"tomorrow": "2031-04-10"}
    assert read("for 3 nights from Friday", DAY) == {"Friday": "2031-04-11"}


@pytest.mark.parametrize(
    "request_",
    [
        *("February 30", "Friday the 31st of June", "29 February 2031", "the 31st of this month"),
        *("2031-02-30", "the sun lamp", "the second one", "1/2 cup", "for two weeks"),
    ],
)
def test_an_invalid_date_or_a_lookalike_gives_no_date(request_):
    assert [m for m in mentions.find(Reader(), pieces(request_), NOW) if m.kind == "date"] == []


@pytest.mark.parametrize(
    "request_", ["June 3 to 7", "3-7 June", "from the 3rd to the 7th of June", "June 3 - June 7"]
)
def test_the_ends_of_a_range_share_a_month(request_):
    assert [*read(request_, DAY).values()] == ["2031-06-03", "2031-06-07"]
    assert len(read("June 3 and 4 guests", DAY)) == 1


def test_without_now_only_stated_dates_are_read():
    request = "tomorrow at 3, in 2 hours, January 14 or 2 May 2033"
    assert read(request, DAY, None) == {"2 May 2033": "2033-05-02"}
    assert read(request, "date:%m-%d", None) == {"January 14": "01-14"}
    assert read("tomorrow at 3 or in 2 hours", MOMENT, None) == {}


def test_the_readers_habits_are_followed():
    assert read("3/4/2033", DAY, reader=Reader(date_order="DMY")) == {"3/4/2033": "2033-04-03"}
    assert read("le 7 juin", DAY, reader=Reader("fr")) == {"7 juin": "2031-06-07"}
    assert read("vingt-deux", "number", reader=Reader("fr")) == {"vingt-deux": "22"}


@pytest.mark.parametrize(
    ("request_", "times"),
    [
        ("evening 5:30", {"evening 5:30": "17:30"}),
        ("morning 11", {"morning 11": "11:00"}),
        ("at half six", {"half six": "06:30"}),
        ("at five-thirty", {"five-thirty": "05:30"}),
        ("5 o'clock in the evening", {"5 o'clock in the evening": "17:00"}),
        ("in 20 minutes", {"20 minutes": "09:20"}),
        ("tomorrow evening at 7", {"7": "19:00"}),
        ("tonight put the film on at 8", {"8": "20:00"}),
        ("parents evening at 10 am", {"10 am": "10:00"}),
        ("good evening, wake me at 7", {"7": "07:00"}),
        ("lock up tonight and wake me at 7", {"7": "07:00"}),
        ("from 11 to 1 pm", {"11": "11:00", "1 pm": "13:00"}),
        ("3-5pm", {"3": "15:00", "5pm": "17:00"}),
        ("10 minutes, 20 percent, January 5", {}),
    ],
)
def test_times_take_their_half_of_the_day_from_the_request(request_, times):
    assert read(request_, "time 09:30") == times


@pytest.mark.parametrize(
    ("said", "times"),
    [
        ("3", ["03:00", "15:00", "15:00"]),
        ("8:15", ["08:15", "08:15", "20:15"]),
        ("12", ["12:00"] * 3),
        ("03:00", ["03:00"] * 3),
        ("six fifteen tomorrow morning", ["06:15"] * 3),
    ],
)
def test_only_a_bare_hour_has_three_readings(said, times):
    forms = ("time 09:30", "time 09:30 daytime", "time 09:30 evening")
    assert [time for form in forms for time in read(f"at {said}", form).values()] == times


@pytest.mark.parametrize(
    ("request_", "said", "moment"),
    [
        ("tomorrow at 3", None, "2031-04-10T15:00"),
        ("at 3pm on Friday", "3pm on Friday", "2031-04-11T15:00"),
        ("six fifteen tomorrow morning", None, "2031-04-10T06:15"),
        ("8 tonight", None, "2031-04-09T20:00"),
        ("tonight at 1", None, "2031-04-10T01:00"),
        ("2033-04-19T03:30:00Z", None, "2033-04-19T03:30"),
        ("in 2 hours", "2 hours", "2031-04-09T11:00"),
        ("at 8 am", "8 am", "2031-04-10T08:00"),
        ("on Friday see the vet at 3", "3", "2031-04-11T15:00"),
        ("Friday", None, "2031-04-11T00:00"),
    ],
)
def test_moments(request_, said, moment):
    assert read(request_, MOMENT) == {said or request_: moment}


def test_a_moment_has_the_offset_of_its_own_day():
    form = "date:%Y-%m-%dT%H:%M:%S%z"
    now = datetime.datetime(2031, 3, 29, 23, tzinfo=zoneinfo.ZoneInfo("Europe/Paris"))
    assert [*read("tomorrow at noon", form, now).values()] == ["2031-03-30T12:00:00+02:00"]
    assert [*read("in 4 hours", form, now).values()] == ["2031-03-30T04:00:00+02:00"]
    in_utc = now.astimezone(datetime.UTC)
    assert [*read("in 4 hours", form, in_utc).values()] == ["2031-03-30T02:00:00+00:00"]
    assert [*read("in 4 hours", form).values()] == ["2031-04-09T13:00:00Z"]


@pytest.mark.parametrize(
    ("said", "minutes", "iso"),
    [
        ("10-minute", "10", "PT10M"),
        ("thirty second", "0.5", "PT30S"),
        ("an hour and a half", "90", "PT1H30M"),
        ("two and a half hours", "150", "PT2H30M"),
        ("half an hour", "30", "PT30M"),
        ("a quarter of an hour", "15", "PT15M"),
        ("1 hour 15 minutes", "75", "PT1H15M"),
        ("1h30", "90", "PT1H30M"),
        ("1 1/2 hours", "90", "PT1H30M"),
        ("2 min 30 sec", "2.5", "PT2M30S"),
        ("a couple of hours", "120", "PT2H"),
        ("three nights", "4320", "P3D"),
        ("a fortnight", "20160", "P2W"),
        ("18 months", None, "P1Y6M"),
    ],
)
def test_durations(said, minutes, iso):
    assert read(f"for {said} please", "duration:minutes") == ({said: minutes} if minutes else {})
    assert read(f"for {said} please", "duration:iso") == {said: iso}


@pytest.mark.parametrize(
    ("request_", "numbers"),
    [
        ("minus 5", {"minus 5": "-5"}),
        ("nine minus four", {"nine": "9", "four": "4"}),
        ("a couple of eggs, twice", {"a couple": "2", "twice": "2"}),
        ("half a dozen", {"half a dozen": "6"}),
        ("a double room", {"a double": "2"}),
        ("pay $1,200.50.", {"$1,200.50": "1200.50"}),
        ("a hundred and five", {"a hundred and five": "105"}),
        ("rooms 1,2,3", {"1": "1", "2": "2", "3": "3"}),
        ("a thirty second timer", {"thirty": "30"}),
    ],
)
def test_numbers(request_, numbers):
    assert read(request_, "number") == numbers


@pytest.mark.parametrize("said", [*BY_KIND["number"], *BY_KIND["time"], *BY_KIND["date"]])
def test_the_forms_of_a_reader_keep_their_meaning(said):
    cut = pieces(f"at {said}" if said in BY_KIND["time"] else said)
    forms = {}
    for mention in mentions.find(Reader(), cut, None):
        if "".join(cut[slice(*mention.span)]).strip() == said:
            forms |= mention.forms
    is_number = said in BY_KIND["number"]
    expected = Reader().conversions(said).items()
    assert {pair for pair in expected if not is_number or "time" not in pair[0]} <= forms.items()


def test_every_form_has_sayings():
    assert set(values.FORMS) <= set(mentions.FORMS)
    assert [form for form in mentions.FORMS if len(mentions.sayings(form)) < 3] == []


def test_every_saying_is_read():
    said = {saying for form in mentions.FORMS for saying in mentions.sayings(form)}
    assert {saying for sayings in BY_KIND.values() for saying in sayings} - said == set()


def test_common_requests_do_not_load_dateparser():
    program = """
import datetime, sys
from data_pipeline import text
from data_pipeline.values import Reader, mentions
request = "May 3 at 5pm, 14th of January 2033, 2033-04-19, 3/4/2033 or in ten minutes"
assert mentions.find(Reader(), text.pieces(request), datetime.datetime(2031, 4, 9))
assert "dateparser" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


_WORDS = sorted({word for sayings in BY_KIND.values() for said in sayings for word in pieces(said)})
_PHRASES = [f" {said}" for sayings in BY_KIND.values() for said in sayings]
_ODD = [" in", " at", " 0", " 24", "9" * 12, "9" * 5000, "²", "٣", "½", "/", ":", "Z", "+19:00"]
_ZONES = st.none() | st.sampled_from(["UTC", "Pacific/Apia"]).map(zoneinfo.ZoneInfo)
_NOWS = st.datetimes(timezones=_ZONES) | st.sampled_from(
    [None, datetime.datetime.min, datetime.datetime.max.replace(tzinfo=datetime.UTC)]
)
_PARTS = st.one_of(*map(st.sampled_from, (_WORDS, _PHRASES, _ODD)), st.text(max_size=3))


@settings(deadline=None, max_examples=300)
@given(st.lists(_PARTS, max_size=8).map("".join), _NOWS)
def test_any_text_at_any_time_gives_whole_mentions_with_forms_of_their_kind(request, now):
    cut = pieces(request)
    found = mentions.find(Reader(), cut, now)
    for span, kind, forms in found:
        assert 0 <= span[0] < span[1] <= len(cut)
        assert set(map(mentions.kind_of, forms)) == {kind}
        assert not any(lies_within(span, other.span) for other in found if other.kind == kind)
