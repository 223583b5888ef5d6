import pytest

from data_pipeline.values import conversions

TIME = "time 09:30"


@pytest.mark.parametrize(
    ("said", "time"),
    [
        ("half past six", "06:30"),
        ("half-past twelve", "12:30"),
        ("quarter to 8 pm", "19:45"),
        ("a quarter to one", "12:45"),
        ("quarter to 12 pm", "11:45"),
        ("quarter to midnight", "23:45"),
        ("ten to six", "05:50"),
        ("twenty-five past six", "06:25"),
        ("7 minutes to 6 in the evening", "17:53"),
        ("7 30 pm", "19:30"),
        ("7 10pm", "19:10"),
        ("7 30", "07:30"),
        ("seven oh five", "07:05"),
        ("12 midnight", "00:00"),
        ("7 tonight", "19:00"),
        ("12 tonight", "00:00"),
        ("4 this afternoon", "16:00"),
        ("19:30:00", "19:30"),
        ("7:30:00 pm", "19:30"),
    ],
)
def test_a_time_is_read_whole(whole_values, said, time):
    assert whole_values(f"wake me at {said}.", TIME) == {said: time}
    assert conversions(said)[TIME] == time


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("open from ten to six", ["10:00", "06:00"]),
        ("meet at 10 to 11 am", ["10:00", "11:00"]),
        ("after five to ten days", ["05:00"]),
        ("from 7 30 to 8 30", ["07:30", "08:30"]),
        ("on May 7 10 am", ["10:00"]),
        ("for 2 30 minute slots", ["02:00"]),
        ("ring 30 minutes before 5 pm", ["17:00"]),
    ],
)
def test_ranges_and_neighbouring_numbers_are_not_one_time(whole_values, text, times):
    assert list(whole_values(text, TIME).values()) == times


def test_a_form_never_drops_seconds():
    assert conversions("19:30:45") == {"time 09:30:00": "19:30:45"}
